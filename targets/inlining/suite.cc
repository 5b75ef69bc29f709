#include "targets/inlining/suite.h"

#include "oracles/inlining/generator.h"
#include "oracles/pprof/model.h"
#include "plumbline/pprof.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::targets::inlining {
namespace {

constexpr const char* kStacksFile = "stacks.json";
constexpr const char* kAnyAddress = "--any-address";
constexpr const char* kNamelessLines = "--nameless-lines";
constexpr const char* kWaiveMissingMarks = "--waive-missing-marks";
// The rule covers them, so a wrong answer has the id that it has elsewhere.
constexpr Topic kMissingMarks = {kValid.id, "stacks that lack inline marks"};

// Go's runtime follows each PC with all its marks, until the stack is cut. It
// leaves out a wrapper, unless that panics, so hardly any is cut at one.
bool LacksMarks(const Input& input) {
  for (const auto& [pcs, count] : input.stacks) {
    const auto last = input.symbols.find(pcs.empty() ? 0 : pcs.back());
    if (last != input.symbols.end() && last->second.wrapper &&
        last->second.parent)
      return true;
    for (size_t i = 0; i + 1 < pcs.size(); ++i) {
      const auto found = input.symbols.find(pcs[i]);
      if (found == input.symbols.end() ||
          found->second.parent.value_or(pcs[i + 1]) == pcs[i + 1])
        continue;
      const auto chain = ChainOf(input.symbols, pcs[i]).pcs;
      if (chain.size() > 1 && chain[1] != pcs[i + 1]) return true;
    }
  }
  return false;
}

// Go's builder gives an unknown PC one Line, whose Function says nothing.
Profile WithoutNamelessLines(const Profile& profile) {
  Profile bare;
  for (const auto& [stack, count] : profile.counts) {
    std::vector<Location> locations = stack;
    for (Location& location : locations) {
      if (location.lines == std::vector<oracle::inlining::Line>(1))
        location.lines.clear();
    }
    bare.counts[locations] += count;
  }
  return bare;
}

// Without what a profile may leave out.
Profile Plain(const Profile& profile, bool keeps_addresses) {
  Profile plain;
  for (const auto& [stack, count] : profile.counts) {
    std::vector<Location> locations = stack;
    for (Location& location : locations) {
      if (!keeps_addresses) location.address = 0;
      for (auto& line : location.lines) line.start_line = 0;
    }
    if (count != 0 && !locations.empty()) plain.counts[locations] += count;
  }
  return plain;
}

// By the model of pprof. Its first sample type is the count.
std::optional<Profile> ProfileOf(std::string_view file, std::string& fault) {
  const oracle::pprof::Decoded read =
      oracle::pprof::Decode(file, size_t{64} << 20);
  if (!read.faults.empty()) {
    fault = Render(read.faults.front());
    return std::nullopt;
  }
  Profile profile;
  for (const oracle::pprof::Sample& sample : read.profile.samples) {
    std::vector<Location> stack;
    for (const size_t index : sample.locations) {
      stack.push_back({read.profile.locations[index].address});
      for (const auto& line : read.profile.locations[index].lines) {
        stack.back().lines.push_back(
            {line.function.name, line.function.file, 0, line.line});
      }
    }
    profile.counts[stack] += sample.values.front();
  }
  return profile;
}

Verdict JudgeReply(std::string_view reply, const Profile& truth,
                   const Symbols& symbols, const Declared& declared) {
  const std::optional<std::string_view> file = FileOf(reply);
  if (!file) return Finding{"valid stacks refused", std::string(reply)};
  std::string fault;
  const std::optional<Profile> read = ProfileOf(*file, fault);
  if (!read) return Finding{"bad profile written", fault};
  const bool exact = !declared.contains(kAnyAddress);
  const Profile got = Plain(*read, exact);
  const Profile wanted = Plain(truth, exact);
  if (got == wanted) return std::nullopt;
  Verdict finding =
      Judge(WithoutNamelessLines(got), WithoutNamelessLines(wanted), symbols);
  if (finding || declared.contains(kNamelessLines)) return finding;
  return Finding{"nameless Line", DescribeDifference(got, wanted)};
}

// Nameless Lines count only where nothing else is wrong, so that they hide no
// planted bug's likeness.
std::string Meaning(std::string_view reply, const Profile& truth) {
  std::string fault;
  const std::optional<std::string_view> file = FileOf(reply);
  const std::optional<Profile> read =
      file ? ProfileOf(*file, fault) : std::nullopt;
  if (!read) return kError + fault;
  const Profile got = Plain(*read, false);
  const Profile bare = WithoutNamelessLines(got);
  std::string text;
  for (const auto& [stack, count] :
       (bare == Plain(truth, false) ? got : bare).counts) {
    for (const Location& location : stack) {
      for (const auto& line : location.lines)
        text += Format("{} {} {},", line.function, line.file, line.line);
      text += ";";
    }
    text += Format("{}\n", count);
  }
  return text;
}

Question QuestionOf(const Input& input, const std::string& description) {
  const Profile truth = Compress(input.symbols, input.stacks);
  Question question = {
      "stacks",
      truth.refusals.empty() ? kValid : kDamaged,
      {{"inlining"},
       std::make_shared<const std::vector<File>>(
           std::vector<File>{{kStacksFile, Dump(ToJson(input))}})},
      [=] { return description; }};
  question.judge = [truth, symbols = input.symbols](
                       std::string_view reply,
                       const Declared& declared) -> Verdict {
    if (truth.refusals.empty())
      return JudgeReply(reply, truth, symbols, declared);
    // No profile is right for a cycle of parents, so only a crash or a hang is
    // wrong.
    FileOf(reply);
    return std::nullopt;
  };
  question.meaning = [truth](std::string_view reply) {
    return Meaning(reply, truth);
  };
  if (truth.refusals.empty() && LacksMarks(input)) {
    question.topic = kMissingMarks;
    question.contrived = true;
    question.describe = [=] {
      return Format("{}\nit lacks inline marks that Go's runtime would write",
                    Trim(description));
    };
    question.example_rank = [](std::string_view) { return 1; };
    question.waived = [](const Declared& declared) {
      return declared.contains(kWaiveMissingMarks);
    };
  }
  return question;
}

std::vector<Question> QuestionsOf(const Case& stacks) {
  Input input = static_cast<const HasStacks&>(stacks).input();
  std::vector<Question> questions = {QuestionOf(input, stacks.Describe())};
  for (const Stack& stack : input.stacks) {
    if (stack.pcs.empty() || !input.symbols.contains(stack.pcs[0]) ||
        input.symbols.at(stack.pcs[0]).exit || input.symbols.size() % 4 != 0)
      continue;
    input.symbols.at(stack.pcs[0]).parent = stack.pcs[0];
    questions.push_back(
        QuestionOf(input, Format("{}but {:#x} is its own parent",
                                 stacks.Describe(), stack.pcs[0])));
    break;
  }
  return questions;
}

std::vector<CasePtr> Cases(const Suite::Scope& scope) {
  std::vector<CasePtr> cases = LoadStoredVectors(scope.root, "inlining");
  for (Input& input : oracle::inlining::LargeInputs())
    cases.push_back(CaseOf(std::move(input)));
  return cases;
}

std::string Encoded(const Profile& profile) {
  pprof::Profile out = {.strings = {"", "samples", "count"},
                        .sample_types = {{1, 2}}};
  const auto text = [&](const std::string& added) {
    out.strings.push_back(added);
    return static_cast<pprof::StringIndex>(out.strings.size() - 1);
  };
  std::map<Location, pprof::Index> indexes;
  for (const auto& [stack, count] : profile.counts) {
    out.samples.push_back({.values = {static_cast<int64_t>(count)}});
    for (const Location& location : stack) {
      const auto [entry, is_new] =
          indexes.try_emplace(location, indexes.size());
      out.samples.back().locations.push_back(entry->second);
      if (!is_new) continue;
      out.locations.push_back({.address = location.address});
      for (const auto& line : location.lines) {
        out.locations.back().lines.push_back(
            {static_cast<pprof::Index>(out.functions.size()), line.line});
        out.functions.push_back(
            {text(line.function), 0, text(line.file), line.start_line});
      }
    }
  }
  std::string file;
  return Write(out, file) ? kError : std::string(kOkWithFile) + file;
}

Solver SolverWith(const Planting& planted) {
  const Implementation compress =
      planted.empty() ? CompressWithOurs : FaultyBuilder(planted);
  return [compress](const Request& request) -> std::string {
    const Input input = InputOf(request);
    // The planted builders take only valid input.
    if (!CompressWithOurs(input.symbols, input.stacks).refusals.empty())
      return kError;
    return Encoded(compress(input.symbols, input.stacks));
  };
}

}  // namespace

Input InputOf(const Request& request) {
  for (const File& file : *request.files) {
    if (file.name == kStacksFile)
      return ReadInput(ParseJson(file.bytes, kStacksFile));
  }
  throw InputError(Format("the folder has no {}", kStacksFile));
}

Suite MakeSuite() {
  return {.runtime = "Input",
          .variants = {"stacks"},
          .requests = {"inlining FOLDER"},
          .conventions =
              {{kAnyAddress, "A Location's address need not be its PC less 1"},
               {kNamelessLines,
                "An unknown PC has one Line, with no name or file, as in Go"},
               {kWaiveMissingMarks,
                "Do not send stacks in which a PC lacks its inline marks"},
               {"--waive-damaged",
                "Do not send parents that form a cycle",
                {kDamaged.id}}},
          .seeded = {"inlining_structured"},
          .generators = {"inlining_structured"},
          .generated = 200,
          .questions = QuestionsOf,
          .cases = Cases,
          .solver = SolverWith};
}

}  // namespace plumbline::targets::inlining
