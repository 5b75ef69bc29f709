#include "targets/pclntab/suite.h"

#include <zlib.h>

#include <algorithm>
#include <array>

#include "oracles/pclntab/generator.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/aspects.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/planted/faulty_table.h"

namespace plumbline::targets::pclntab {
namespace {

constexpr Topic kPadding = {"padding", "the padding after a function"};
// The format allows them, so a wrong answer has the id that it has elsewhere.
constexpr Topic kOddLines = {kValid.id,
                             "lines that Go's compiler does not write"};
constexpr const char* kNoWrappers = "--no-wrappers";
constexpr const char* kNoInlined = "--no-inlined-frames";
constexpr const char* kWaivePadding = "--waive-padding";
constexpr const char* kWaiveOddLines = "--waive-odd-lines";

std::string ReplyOf(const Answer& answer, bool marks_wrappers = false) {
  if (!answer.refusal.empty()) return kError;
  std::vector<std::string> fields;
  for (const Frame& frame : answer.frames) {
    fields.push_back(Format("{}\t{}\t{}{}", frame.function, frame.file,
                            frame.line,
                            !marks_wrappers ? ""
                            : frame.wrapper ? ":wrapper"
                                            : ":plain"));
  }
  return fields.empty() ? "none" : Join(fields, "\t");
}

struct Said {
  std::string_view function;
  std::string_view file;
  int64_t line = 0;
  std::optional<bool> wrapper;
};

std::vector<Said> ParseFrames(std::string_view reply) {
  std::vector<std::string_view> fields;
  for (size_t start = 0; start <= reply.size();
       start += fields.back().size() + 1) {
    fields.push_back(reply.substr(start, reply.find('\t', start) - start));
  }
  if (fields.size() % 3 != 0)
    throw InputError(
        "expected FUNCTION, FILE and LINE for each frame, joined by tabs; or "
        "none");
  std::vector<Said> frames;
  for (size_t i = 0; i < fields.size(); i += 3) {
    std::string_view rest = Trim(fields[i + 2]);
    const auto line = ParseNumber<int64_t>(TakeWord(rest, ":"));
    if (!line)
      throw InputError(Format("'{}' is not a line", Excerpt(fields[i + 2])));
    frames.push_back({fields[i], fields[i + 1], *line});
    if (!rest.empty()) frames.back().wrapper = rest.ends_with("wrapper");
  }
  return frames;
}

Verdict Judge(std::string_view reply, uint64_t address, Answer wanted,
              const Declared& declared) {
  const bool refuses = Trim(reply) == kError || Trim(reply) == kUnsupported;
  const std::vector<Said> said = refuses || Trim(reply) == "none"
                                     ? std::vector<Said>()
                                     : ParseFrames(reply);
  std::vector<Frame>& frames = wanted.frames;
  if (declared.contains(kNoInlined) && said.size() == 1 && frames.size() > 1) {
    // The outermost function, at its own place or at the innermost's.
    Frame only = frames.back();
    if (only.file != "?" &&
        (said[0].file != only.file || said[0].line != only.line))
      only.file = frames[0].file, only.line = frames[0].line;
    frames = {only};
  }
  if (declared.contains(kNoWrappers) && said.size() < frames.size()) {
    // The leaf is shown, as in Go's tracebacks.
    frames.erase(std::remove_if(frames.begin() + 1, frames.end(),
                                [](const Frame& each) { return each.wrapper; }),
                 frames.end());
  }
  // What a reply does not say is taken as right.
  Answer got = {frames, refuses ? kError : ""};
  got.frames.resize(said.size());
  for (size_t i = 0; i < said.size(); ++i) {
    Frame& frame = got.frames[i];
    frame.function = said[i].function;
    // Decoders have their own ways to say that there is no place.
    if (frame.file == "?") continue;
    frame.file = said[i].file;
    frame.line = said[i].line;
    frame.wrapper = said[i].wrapper.value_or(frame.wrapper);
  }
  Verdict finding = Compare(address, got, wanted);
  if (!finding) return finding;
  const std::string its = ReplaceAll(reply, "\t", " ");
  const std::string right =
      ReplaceAll(ReplyOf(wanted, !said.empty() && said[0].wrapper), "\t", " ");
  finding->detail =
      Format("got:    {}\nwanted: {}\nat:     {:#x}", Contrasted(its, right),
             Contrasted(right, its), address);
  return finding;
}

std::string Meaning(std::string_view reply) {
  if (!Contains(reply, "\t")) return std::string(Trim(reply));
  std::string text;
  for (const auto& [function, file, line, wrapper] : ParseFrames(reply)) {
    const bool is_placed = !file.empty() && file != "?";
    text +=
        Format("{} {} {} {};", function, is_placed ? file : "",
               is_placed ? line : 0, wrapper ? static_cast<int>(*wrapper) : -1);
  }
  return text;
}

bool IsPadding(const Frame& frame) {
  return frame.file == "?" && frame.line == 0;
}

// The compiler refuses a //line of 0 or of over 2^30, to which a file adds at
// most 2^20. The linker drops no file that a line is in, and padding has no
// inlined calls.
bool HasOddLines(const Answers& answers) {
  for (const auto& [address, answer] : answers) {
    for (const Frame& frame : answer.frames) {
      if (IsPadding(frame) && answer.frames.size() == 1) continue;
      if (frame.file == "?" || frame.line < 1 ||
          frame.line > (1 << 30) + (1 << 20))
        return true;
    }
  }
  return false;
}

std::string Traits(const oracle::pclntab::Build& build, bool is_odd) {
  std::string text;
  if (build.arm64) text += "\nit is for arm64";
  if (build.position_independent) text += "\nit is position-independent";
  if (build.lld)
    text += "\nlld linked it: its pointers are only in relocations";
  if (build.c_first) text += "\nit uses cgo: C comes before Go's code";
  if (build.decoy) text += "\nit embeds another Go binary";
  if (is_odd) text += "\nit has lines that Go's compiler does not write";
  return text;
}

Files AsFiles(std::string bytes) {
  auto files = std::make_shared<std::vector<File>>();
  files->push_back({"program", std::move(bytes)});
  return files;
}

std::vector<Question> QuestionsOf(const Case& input) {
  const auto& binary = static_cast<const BinaryCase&>(input);
  const Files whole = AsFiles(std::string(
      binary.whole() ? AsText(binary.file())
                     : AsText(oracle::pclntab::WithSections(binary.file()))));
  const std::string& bytes = whole->front().bytes;
  const auto first_found =
      std::find_if(binary.wanted().begin(), binary.wanted().end(),
                   [](auto& each) { return !each.second.frames.empty(); });
  const uint64_t victim =
      first_found == binary.wanted().end() ? 0 : first_found->first;
  const auto build = oracle::pclntab::BuildOf(AsBytes(bytes), victim);
  const std::string variant = Format("1.{}", build.release);
  const bool is_odd = HasOddLines(binary.wanted());
  const std::string traits = Traits(build, is_odd);
  const auto spoilt = [&](size_t first, size_t size) {
    return AsFiles(std::string(bytes).replace(
        first, size, Spoilt(bytes.substr(first, size))));
  };

  std::vector<Question> questions;
  std::vector<Question> on_damage;
  for (const auto& entry : binary.wanted()) {
    const Answer& wanted = entry.second;
    Question question = {variant,
                         is_odd ? kOddLines : kValid,
                         {{"pclntab", Format("{:#x}", entry.first)}, whole}};
    question.describe = [=, address = entry.first] {
      return Format(
          "address {:#x} of a binary of {}, with the table of Go {}{}", address,
          Counted(whole->front().bytes.size(), "byte"), variant, traits);
    };
    question.judge = [wanted, address = entry.first](std::string_view reply,
                                                     const Declared& declared) {
      return Judge(reply, address, wanted, declared);
    };
    question.meaning = Meaning;
    const bool in_padding =
        !wanted.frames.empty() && IsPadding(wanted.frames[0]);
    if (in_padding) question.topic = kPadding;
    question.contrived = is_odd;
    // The shortest example has the fewest traits that are not the trigger.
    const int rank = static_cast<int>(traits.size() + ReplyOf(wanted).size()) +
                     (wanted.frames.empty() ? 50 : 0) + (is_odd ? 1 << 20 : 0);
    question.example_rank = [rank](std::string_view) { return rank; };
    // Shrinking would zero what only other decoders read.
    question.input = [whole, entry] {
      return std::make_shared<BinaryCase>(AsBytes(whole->front().bytes),
                                          Answers{entry}, true, /*whole=*/true);
    };
    question.waived = [=](const Declared& declared) {
      return (is_odd && declared.contains(kWaiveOddLines)) ||
             (in_padding && declared.contains(kWaivePadding));
    };
    if (on_damage.size() == 2 || (binary.stated() && wanted.frames.empty())) {
      if (binary.stated()) questions.push_back(std::move(question));
      continue;
    }
    if (binary.stated()) questions.push_back(question);
    // A decoder need not notice damage, so only a crash or a hang is wrong.
    question.topic = kDamaged;
    question.meaning = nullptr;
    question.waived = nullptr;
    question.describe = [sound = question.describe] {
      return sound() + "\nit is damaged";
    };
    question.judge = [](std::string_view, const Declared&) {
      return Verdict();
    };
    if (binary.stated()) {
      // A byte from the table on, and one of this function's own offsets.
      question.request.files = spoilt(build.table_offset, bytes.size());
      on_damage.push_back(question);
      question.request.files = spoilt(build.record_offset, 40);
    } else {
      question.input = nullptr;
    }
    on_damage.push_back(question);
  }
  Append(questions, on_damage);
  return questions;
}

Bytes Gunzipped(const std::string& path) {
  Bytes bytes(size_t{4} << 20);
  gzFile file = gzopen(path.c_str(), "rb");
  const int size =
      gzread(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  if (gzclose(file) != Z_OK || size <= 0)
    throw InputError("cannot unpack " + Printable(path));
  return {bytes.data(), bytes.data() + size};
}

std::vector<CasePtr> Cases(const Suite::Scope& scope) {
  const auto is_asked = [&](int release) {
    return scope.variants.empty() ||
           scope.variants.contains(Format("1.{}", release));
  };
  std::vector<CasePtr> cases = ShippedPrograms(scope.root);
  std::erase_if(cases, [&](const CasePtr& each) {
    const Bytes& file = static_cast<const BinaryCase&>(*each).file();
    return !is_asked(oracle::pclntab::Model(file).landmarks().release);
  });
  oracle::Random random(scope.seed);
  for (size_t i = 0; i < 40; ++i) {
    auto program = oracle::pclntab::GenerateOrdinary(random, i / 4 * 2 + 3);
    program.release = std::array{17, 18, 20, 26}[i % 4];
    if (!is_asked(program.release)) continue;
    cases.push_back(
        std::make_shared<BinaryCase>(Link(program), program.Truth(), true));
  }
  return cases;
}

Solver SolverWith(const Planting& planted) {
  const FaultSet faults = FaultsIn<Fault>(PlantedBugs(), planted);
  const Implementation open = faults == 0 ? OpenWithOurs : FaultyTable(faults);
  const bool marks_wrappers = (faults & kFixedWrapperId) != 0;
  return
      [=, files = Files(), lookup = Lookup()](const Request& request) mutable {
        const uint64_t address = AddressOf(request);
        if (std::exchange(files, request.files) != request.files)
          lookup = open(AsBytes(files->front().bytes));
        const Answer answer = lookup(address);
        // Only a damaged or misread file has a name that breaks the reply's
        // form.
        for (const Frame& frame : answer.frames) {
          if ((frame.function + frame.file).find_first_of("\t\n") !=
              std::string::npos)
            return std::string(kError);
        }
        return ReplyOf(answer, marks_wrappers);
      };
}

}  // namespace

std::vector<CasePtr> ShippedPrograms(const std::string& root) {
  std::vector<CasePtr> cases;
  const std::string folder = root + "/corpus/pclntab/programs/";
  for (const std::string& path : ListFiles(folder, ".json")) {
    const JsonView vector = LoadJson(path);
    cases.push_back(std::make_shared<BinaryCase>(
        Gunzipped(folder + vector["input"]["file"].String()),
        BinaryCase::AnswersIn(vector), true, /*whole=*/true));
  }
  return cases;
}

uint64_t AddressOf(const Request& request) {
  const std::string& word = request.words.at(1);
  const auto address = ParseHex(word);
  if (!address)
    throw InputError(Format("the address '{}' is not hex", Excerpt(word)));
  return *address;
}

Suite MakeSuite() {
  return {
      .runtime = "Go",
      .variants = {"1.17", "1.18", "1.20", "1.26"},
      .requests = {"pclntab ADDRESS PATH"},
      .conventions =
          {{kNoWrappers, "Parent frames that are wrappers are left out"},
           {kNoInlined,
            "Only the outermost function is given, with its own line or the "
            "innermost's"},
           {kWaivePadding, "Do not ask about the padding after a function"},
           {kWaiveOddLines,
            "Do not send tables with lines that Go's compiler does not write"},
           {"--waive-damaged", "Do not send damaged files", {kDamaged.id}}},
      .seeded = {"pclntab_structured", "pclntab_raw"},
      .generators = {"pclntab_structured"},
      .generated = 120,
      .questions = QuestionsOf,
      .cases = Cases,
      .solver = SolverWith,
      // A decoder has branches for each form, so a bug may be in only one.
      .family_of = [](const std::string&) { return ""; }};
}

}  // namespace plumbline::targets::pclntab
