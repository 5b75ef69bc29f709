#include "targets/pclntab/suite.h"

#include <algorithm>
#include <cstring>

#include "oracles/pclntab/generator.h"
#include "support/error.h"
#include "support/format.h"
#include "targets/conformance/suite.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/check.h"
#include "targets/pclntab/planted/faulty_table.h"

namespace plumbline::targets::pclntab {
namespace {

constexpr Topic kPadding = {"padding", "the padding after a function"};
constexpr const char* kNoWrappers = "--no-wrappers";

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
  const auto shown = [](std::string_view line) {
    return Excerpt(ReplaceAll(line, "\t", " "), 600);
  };
  finding->detail =
      Format("got:    {}\nwanted: {}\nat:     {:#x}", shown(reply),
             shown(ReplyOf(wanted, !said.empty() && said[0].wrapper)), address);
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

// The first release that writes such a table.
std::string FormatOf(ByteView file) {
  const ByteView table = oracle::pclntab::Model(file).landmarks().table;
  if (table.size() < 32) return "1.20";
  if (table[0] != 0xf1) return table[0] == 0xfa ? "1.17" : "1.18";
  return std::count(&table[24], &table[24] + 8, 0) == 8 ? "1.26" : "1.20";
}

Files AsFiles(std::string bytes) {
  return std::make_shared<const std::vector<File>>(
      std::vector<File>{{"program", std::move(bytes)}});
}

std::vector<Question> QuestionsOf(const Case& input) {
  const auto& binary = static_cast<const BinaryCase&>(input);
  const std::string variant = FormatOf(binary.file());
  const Files whole = AsFiles(
      std::string(AsText(oracle::pclntab::WithSections(binary.file()))));
  // Only the part before the section headers is spoilt.
  std::string spoilt = whole->front().bytes;
  if (binary.stated())
    spoilt.replace(0, binary.file().size(),
                   Spoilt(spoilt.substr(0, binary.file().size())));
  const Files damaged = AsFiles(std::move(spoilt));

  std::vector<Question> questions;
  std::vector<Question> on_damage;
  for (const auto& entry : binary.wanted()) {
    const Answer& wanted = entry.second;
    Question question = {
        variant, kValid, {{"pclntab", Format("{:#x}", entry.first)}, whole}};
    question.describe = [=, address = entry.first] {
      return Format("address {:#x} of a binary of {}, with the table of Go {}",
                    address, Counted(whole->front().bytes.size(), "byte"),
                    variant);
    };
    question.judge = [wanted, address = entry.first](std::string_view reply,
                                                     const Declared& declared) {
      return Judge(reply, address, wanted, declared);
    };
    question.meaning = Meaning;
    if (!wanted.frames.empty() && wanted.frames[0].line == 0)
      question.topic = kPadding;
    if (binary.stated()) questions.push_back(question);
    if (on_damage.size() == 2 || (binary.stated() && wanted.frames.empty()))
      continue;
    // A decoder need not notice damage, so only a crash or a hang is wrong.
    question.topic = kDamaged;
    question.meaning = nullptr;
    question.request.files = damaged;
    question.judge = [](std::string_view, const Declared&) {
      return Verdict();
    };
    on_damage.push_back(question);
  }
  Append(questions, on_damage);
  return questions;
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

uint64_t AddressOf(const Request& request) {
  const std::string& word = request.words.at(1);
  const auto address = ParseHex(word);
  if (!address)
    throw InputError(Format("the address '{}' is not hex", Excerpt(word)));
  return *address;
}

Suite MakeSuite() {
  return {.runtime = "Go",
          .variants = {"1.17", "1.18", "1.20", "1.26"},
          .requests = {"pclntab ADDRESS PATH"},
          .conventions =
              {{kNoWrappers, "Parent frames that are wrappers are left out"},
               {"--waive-padding",
                "Do not ask about the padding after a function",
                {kPadding.id}},
               {"--waive-damaged", "Do not send damaged files", {kDamaged.id}}},
          .seeded = {"pclntab_structured", "pclntab_raw"},
          .generators = {"pclntab_structured"},
          .generated = 120,
          .questions = QuestionsOf,
          .cases =
              [](const Suite::Scope& scope) {
                return LoadStoredVectors(scope.root, "pclntab");
              },
          .solver = SolverWith};
}

}  // namespace plumbline::targets::pclntab
