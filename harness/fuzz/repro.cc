#include "harness/fuzz/repro.h"

#include <algorithm>

#include "harness/fuzz/ledger.h"
#include "harness/report/progress.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/read_text.h"
#include "support/terminal.h"
#include "targets/engine/regression.h"

namespace plumbline::harness {
namespace {

constexpr size_t kMaxInputSize = size_t{64} << 20;
constexpr int kDeepestFolder = 4;

// In an engine's or a campaign's output folder, only the crashes count.
void ListInputs(const std::string& folder, int depth,
                std::vector<std::string>& inputs) {
  const bool is_output =
      Exists(folder + "/campaign.json") || Exists(folder + "/fuzzer_setup");
  for (const std::string& path : ListDirectory(folder)) {
    const std::string name = BaseName(path);
    if (is_output && name != "crashes" && name != "hangs" && name != "findings")
      continue;
    if (!IsDirectory(path)) {
      if (name != "README.txt") inputs.push_back(path);
    } else if (depth < kDeepestFolder) {
      ListInputs(path, depth + 1, inputs);
    }
  }
}

std::vector<std::string> ListInputs(const std::vector<std::string>& paths) {
  std::vector<std::string> inputs;
  for (const std::string& path : paths) {
    const size_t before = inputs.size();
    if (IsDirectory(path)) {
      ListInputs(path, 0, inputs);
    } else if (BaseName(path) != "README.txt" || paths.size() == 1) {
      inputs.push_back(path);
    } else {
      continue;  // From `crashes/*`.
    }
    if (inputs.size() == before)
      throw InputError(Printable(path) + " holds no input to replay");
  }
  return inputs;
}

bool IsRegression(const std::string& path, const std::string& contents) {
  return path.ends_with(".json") ||
         (Trim(DecodeText(contents)).starts_with('{') &&
          contents.find("\"subject\"") != std::string::npos);
}

// The target that is named last in the text.
std::optional<targets::SubjectTarget> TargetNamedIn(const std::string& text) {
  std::optional<targets::SubjectTarget> named;
  std::pair<size_t, size_t> best;
  for (const targets::SubjectTarget& entry : targets::AllTargets()) {
    const std::string& name = entry.target->name;
    const size_t at = text.rfind(name);
    if (at == std::string::npos ||
        std::pair(at + name.size(), name.size()) < best)
      continue;
    best = {at + name.size(), name.size()};
    named = entry;
  }
  return named;
}

// A campaign's findings are in findings/NAME/, and its ledger says whose they
// are.
std::optional<CampaignFinding> RecordOf(const std::string& path) {
  const std::string file = RealPath(path);
  const std::string campaign =
      DirectoryName(DirectoryName(DirectoryName(file)));
  if (!Exists(campaign + "/campaign.json")) return std::nullopt;
  for (const CampaignFinding& finding :
       Ledger::Load(campaign + "/campaign.json").findings) {
    if (file.ends_with(finding.input)) return finding;
  }
  return std::nullopt;
}

class Session {
 public:
  explicit Session(const ReproOptions& options) : options_(options) {}

  std::vector<Reproduced> Run() {
    const std::vector<std::string> inputs = ListInputs(options_.paths);
    for (const std::string& path : inputs) {
      if (inputs.size() > 1) progress_.Show("replaying " + path);
      const std::string contents = ReadFile(path, kMaxInputSize);
      if (IsRegression(path, contents)) {
        ReplayFile(path);
      } else {
        ReplayInput(path, contents);
      }
    }
    return std::move(results_);
  }

 private:
  [[nodiscard]] std::vector<Fuzzer> Candidates(const std::string& path) const {
    if (!options_.fuzzer.empty()) return {UsersFuzzer(options_.fuzzer)};
    std::string planted = options_.planted;
    if (const auto record =
            options_.target.empty() ? RecordOf(path) : std::nullopt) {
      if (!record->users_fuzzer.empty())
        return {UsersFuzzer(record->users_fuzzer)};
      if (planted.empty()) planted = record->planted;
    }
    std::optional<targets::SubjectTarget> named =
        options_.target.empty() ? TargetNamedIn(RealPath(path))
                                : targets::FindTarget(options_.target);
    // AFL++ notes its command line beside its crashes.
    const std::string readme = DirectoryName(path) + "/README.txt";
    if (!named && Exists(readme)) named = TargetNamedIn(ReadFile(readme));
    std::vector<Fuzzer> fuzzers;
    for (const auto& target :
         named ? std::vector{*named} : targets::AllTargets()) {
      const auto& bugs = target.subject->planted;
      const bool has_bug = std::any_of(
          bugs.begin(), bugs.end(),
          [&](const auto& bug) { return bug.name == options_.planted; });
      if (!options_.planted.empty() && !has_bug && !named) continue;
      fuzzers.push_back(OurFuzzer(target, Engine::kLibFuzzer, ""));
      fuzzers.back().planted = planted;
    }
    if (fuzzers.empty())
      throw InputError("there is no planted bug " + Excerpt(options_.planted));
    return fuzzers;
  }

  bool AddToDuplicate(const std::string& path, const targets::Subject* subject,
                      const Crash& crash) {
    for (Reproduced& earlier : results_) {
      if (earlier.subject != subject || !earlier.crash ||
          earlier.crash->cause != crash.cause)
        continue;
      if (earlier.files.back() != path) earlier.files.push_back(path);
      return true;
    }
    return false;
  }

  void ReplayFile(const std::string& path) {
    if (!options_.fuzzer.empty()) {
      throw InputError(
          "--fuzzer replays fuzz inputs; `plumbline conform` runs the "
          "regressions against your decoder");
    }
    targets::Regression regression = targets::LoadRegression(path);
    const std::optional<Crash> crash = ReplayRegression(path, options_.planted);
    if (crash && AddToDuplicate(path, regression.subject, *crash)) return;
    results_.push_back({{path},
                        "regression",
                        regression.subject,
                        std::move(regression.input),
                        "",
                        crash});
  }

  void ReplayInput(const std::string& path, const std::string& contents) {
    const std::vector<Fuzzer> fuzzers = Candidates(path);
    const std::string size = Counted(contents.size(), "byte");
    bool failed = false;
    for (const Fuzzer& fuzzer : fuzzers) {
      Replayer replayer(fuzzer);
      const std::optional<Crash> crash = replayer.Replay(contents);
      failed = failed || crash;
      if (crash ? AddToDuplicate(path, fuzzer.target.subject, *crash)
                : fuzzers.size() > 1)
        continue;
      const std::string small =
          crash ? replayer.Minimise(contents, *crash) : contents;
      results_.push_back(
          {{path},
           fuzzer.Name(),
           fuzzer.target.subject,
           fuzzer.target.target->decode(AsBytes(small)),
           small == contents
               ? size
               : Format("{}, minimised to {}", size, small.size()),
           small == contents ? crash
                             : replayer.Replay(small).value_or(*crash)});
    }
    if (!failed && fuzzers.size() > 1) {
      results_.push_back({{path},
                          Format("all {} targets", fuzzers.size()),
                          nullptr,
                          nullptr,
                          size});
    }
  }

  const ReproOptions& options_;
  Progress progress_;
  std::vector<Reproduced> results_;
};

size_t CountFindings(const std::vector<Reproduced>& results) {
  return std::count_if(
      results.begin(), results.end(),
      [](const Reproduced& result) { return result.crash.has_value(); });
}

}  // namespace

std::vector<Reproduced> Reproduce(const ReproOptions& options) {
  return Session(options).Run();
}

std::string ReproText(const std::vector<Reproduced>& results) {
  std::string text;
  for (const Reproduced& result : results) {
    text += Format("{} ({}{}{})\n", Printable(result.files[0]),
                   Printable(result.target), result.sizes.empty() ? "" : ", ",
                   result.sizes);
    if (result.files.size() > 1) {
      text += Format("  and {} with the same cause\n",
                     Counted(result.files.size() - 1, "more file"));
    }
    text += Indent(
        PrintableLines(
            result.input ? result.input->Describe()
                         : "Its name tells no target. For its meaning add "
                           "--target; if your own fuzzer found it, --fuzzer."),
        "  ");
    text +=
        result.crash
            ? Format("  {}: {}\n{}\n", Paint(Colour::kRed, "FINDING"),
                     result.crash->cause, Indent(result.crash->report, "    "))
            : Format("  {}\n\n", Paint(Colour::kGreen, "ok"));
  }
  const size_t findings = CountFindings(results);
  return text + Format("{}: {}\n",
                       findings == 0 ? Paint(Colour::kGreen, "PASS")
                                     : Paint(Colour::kRed, "FAIL"),
                       Counted(findings, "distinct finding"));
}

Json ReproJson(const std::vector<Reproduced>& results) {
  Json items = Json::array();
  for (const Reproduced& result : results) {
    Json& item = items.emplace_back(Json::object({{"files", result.files},
                                                  {"target", result.target},
                                                  {"ok", !result.crash}}));
    if (result.input) {
      item["subject"] = result.subject->name;
      item["meaning"] = result.input->Describe();
      item["case"] = result.input->ToRegression();
    }
    if (result.crash) {
      item["cause"] = result.crash->cause;
      item["report"] = result.crash->report;
    }
  }
  return Json::object({{"version", 1},
                       {"ok", CountFindings(results) == 0},
                       {"results", items}});
}

std::vector<std::string> SaveRegressions(const std::vector<Reproduced>& results,
                                         const std::string& name,
                                         const std::string& folder) {
  const size_t findings = CountFindings(results);
  if (findings == 0 && (results.size() > 1 || !results[0].input)) {
    throw InputError(
        "--save: nothing failed; to save an input that passes, give one file "
        "and its --target");
  }
  std::vector<std::string> paths;
  std::vector<std::string> texts;
  for (const Reproduced& result : results) {
    if (findings > 0 && !result.crash) continue;
    paths.push_back(
        Format("{}/{}/{}{}.json", folder, result.subject->name, name,
               findings > 1 ? Format("-{}", paths.size() + 1) : ""));
    Json origin = Json::object({{"source", BaseName(result.files[0])},
                                {"target", result.target},
                                {"truth", "the model"}});
    if (result.crash) origin["note"] = result.crash->cause;
    texts.push_back(DumpRegression(*result.subject, *result.input, origin));
    if (Exists(paths.back()) && ReadFile(paths.back()) != texts.back()) {
      throw InputError(Printable(paths.back()) +
                       " exists; choose another name");
    }
  }
  for (size_t i = 0; i < paths.size(); ++i) {
    MakeDirectories(DirectoryName(paths[i]));
    WriteFileAtomically(paths[i], texts[i]);
  }
  return paths;
}

std::string DefaultRegressionFolder() {
  const std::string shipped = RealPath(DataRoot() + "/regressions");
  const bool in_checkout = Exists(DirectoryName(shipped) + "/CMakeLists.txt");
  return in_checkout && !IsDirectory("regressions") ? shipped : "regressions";
}

}  // namespace plumbline::harness
