#include "harness/fuzz/repro.h"

#include <algorithm>

#include "harness/fuzz/crash_files.h"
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
constexpr const char* kNoTarget =
    "its name tells no target, and it passes all of ours";

bool IsRegression(const std::string& path, std::string_view text) {
  const std::string_view start = Trim(text);  // A comment may come first.
  return path.ends_with(".json") ||
         ((start.starts_with('{') || start.starts_with('/')) &&
          Contains(text, "\"subject\""));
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

std::optional<targets::SubjectTarget> TargetOfFile(const std::string& path) {
  if (path == "-") return std::nullopt;
  if (const auto named = TargetNamedIn(RealPath(path))) return named;
  // AFL++ notes its command line beside its crashes.
  const std::string readme = DirectoryName(path) + "/README.txt";
  return Exists(readme) ? TargetNamedIn(ReadFile(readme)) : std::nullopt;
}

// A campaign's inputs are in PART/NAME/, and its ledger says whose they are.
// Gives the input's own finding, or else another of that fuzzer.
CampaignFinding RecordOf(const std::string& path) {
  const std::string file = RealPath(path);
  const std::string folder = DirectoryName(file);
  const std::string ledger =
      DirectoryName(DirectoryName(folder)) + "/campaign.json";
  CampaignFinding record;
  if (path == "-" || !Exists(ledger)) return record;
  for (const CampaignFinding& finding : Ledger::Load(ledger).findings) {
    if (file.ends_with(finding.input)) return finding;
    if (finding.fuzzer != BaseName(folder)) continue;
    record = {.users_fuzzer = finding.users_fuzzer, .planted = finding.planted};
  }
  return record;
}

class Session {
 public:
  explicit Session(const ReproOptions& options) : options_(options) {}

  ReproReport Run() {
    CrashFiles files = ListCrashFiles(options_.paths);
    for (const std::string& path : files.inputs) {
      if (files.inputs.size() > 1) progress_.Show("replaying " + path);
      try {
        Replay(path);
      } catch (const ReplayKilled& error) {
        results_.push_back(
            {.files = {path}, .target = "killed", .not_run = error.what()});
      }
    }
    for (const std::string& path : files.missing) {
      results_.push_back(
          {.files = {path},
           .target = "missing",
           .not_run = "the campaign's finding is open, but its file is gone"});
    }
    if (options_.fuzzer.empty() && !HaveSanitizedPrograms()) {
      files.skipped.emplace_back(
          "the sanitizers, as this Plumbline was built without clang");
    }
    return {std::move(results_), std::move(files.skipped)};
  }

 private:
  void Replay(const std::string& path) {
    const std::string contents = ReadFile(path, kMaxInputSize);
    if (const std::string text = DecodeText(contents); IsRegression(path, text))
      return ReplayFile(path, text);
    const CampaignFinding record = RecordOf(path);
    if (const std::optional<Fuzzer> fuzzer = FuzzerOf(path, record)) {
      if (Fails(path, contents, *fuzzer)) return;
      const bool flaky = record.cause == kFlakyCause && !record.fixed &&
                         (record.build.empty() || !Exists(fuzzer->program) ||
                          record.build == fuzzer->Build());
      results_.push_back(
          {{path},
           fuzzer->Name(),
           fuzzer->target.subject,
           fuzzer->target.target->decode(AsBytes(contents)),
           Counted(contents.size(), "byte"),
           std::nullopt,
           flaky ? "it crashed this fuzzer in the campaign, but not on its own"
                 : ""});
      return;
    }
    const std::vector<Fuzzer> fuzzers = Candidates();
    bool failed = false;
    for (const Fuzzer& fuzzer : fuzzers)
      failed |= Fails(path, contents, fuzzer);
    if (failed) return;
    results_.push_back({.files = {path},
                        .target = Format("all {} targets", fuzzers.size()),
                        .sizes = Counted(contents.size(), "byte"),
                        .not_run = kNoTarget});
  }

  [[nodiscard]] std::optional<Fuzzer> FuzzerOf(
      const std::string& path, const CampaignFinding& record) const {
    if (!options_.fuzzer.empty()) return UsersFuzzer(options_.fuzzer);
    const bool as_recorded =
        options_.target.empty() && options_.planted.empty();
    if (as_recorded && !record.users_fuzzer.empty())
      return UsersFuzzer(record.users_fuzzer);
    const std::optional<targets::SubjectTarget> target =
        options_.target.empty() ? TargetOfFile(path)
                                : targets::FindTarget(options_.target);
    if (!target) return std::nullopt;
    Fuzzer fuzzer = OurFuzzer(*target, Engine::kLibFuzzer, "");
    fuzzer.planted = as_recorded ? record.planted : options_.planted;
    return fuzzer;
  }

  [[nodiscard]] std::vector<Fuzzer> Candidates() const {
    std::vector<Fuzzer> fuzzers;
    for (const targets::SubjectTarget& target : targets::AllTargets()) {
      const auto& bugs = target.subject->planted;
      const bool has_bug = std::any_of(
          bugs.begin(), bugs.end(),
          [&](const auto& bug) { return bug.name == options_.planted; });
      if (!options_.planted.empty() && !has_bug) continue;
      fuzzers.push_back(OurFuzzer(target, Engine::kLibFuzzer, ""));
      fuzzers.back().planted = options_.planted;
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

  void ReplayFile(const std::string& path, const std::string& text) {
    if (!options_.fuzzer.empty()) {
      throw InputError(
          "--fuzzer replays fuzz inputs; `plumbline conform` runs the "
          "regressions against your decoder");
    }
    targets::Regression regression =
        targets::ReadRegression(ParseJson(text, path));
    const std::optional<Crash> crash = ReplayRegression(text, options_.planted);
    if (crash && AddToDuplicate(path, regression.subject, *crash)) return;
    results_.push_back({{path},
                        "regression",
                        regression.subject,
                        std::move(regression.input),
                        "",
                        crash});
  }

  // Records the finding, if there is one.
  bool Fails(const std::string& path, const std::string& contents,
             const Fuzzer& fuzzer) {
    Replayer replayer(fuzzer);
    const std::optional<Crash> crash = replayer.Replay(contents);
    if (!crash) return false;
    if (AddToDuplicate(path, fuzzer.target.subject, *crash)) return true;
    const FailingInput small = replayer.Minimise({contents, *crash});
    std::string sizes = Counted(contents.size(), "byte");
    if (small.bytes != contents)
      sizes += Format(", minimised to {}", small.bytes.size());
    results_.push_back({{path},
                        fuzzer.Name(),
                        fuzzer.target.subject,
                        fuzzer.target.target->decode(AsBytes(small.bytes)),
                        sizes,
                        small.crash});
    return true;
  }

  const ReproOptions& options_;
  Progress progress_;
  std::vector<Reproduced> results_;
};

}  // namespace

ReproReport Reproduce(const ReproOptions& options) {
  return Session(options).Run();
}

Tally ReproReport::Count() const {
  Tally tally{.skipped = skipped.size()};
  for (const Reproduced& result : results) {
    ++(result.crash             ? tally.failed
       : result.not_run.empty() ? tally.passed
                                : tally.not_run);
  }
  return tally;
}

std::string ReproReport::Text() const {
  std::string text;
  std::string advice;
  for (const Reproduced& result : results) {
    text += Format("{} ({}{}{})\n", Printable(result.files[0]),
                   Printable(result.target), result.sizes.empty() ? "" : ", ",
                   result.sizes);
    if (result.files.size() > 1) {
      text += Format("  and {} with the same cause\n",
                     Counted(result.files.size() - 1, "more file"));
    }
    if (result.input)
      text += Indent(PrintableLines(result.input->Describe()), "  ");
    if (result.crash) {
      text += Format("  {}: {}\n{}\n", Paint(Colour::kRed, "FINDING"),
                     result.crash->cause, Indent(result.crash->report, "    "));
    } else if (result.not_run.empty()) {
      text += Format("  {}\n\n", Paint(Colour::kGreen, "ok"));
    } else {
      text += Format("  {}: {}\n\n", Paint(Colour::kYellow, "NOT RUN"),
                     result.not_run);
    }
    if (result.not_run == kNoTarget)
      advice = "; say what found the input, with --fuzzer or --target";
  }
  for (const std::string& what : skipped)
    text += Format("Skipped: {}\n", Printable(what));
  return text +
         Count().Footer(
             Counted(Count().failed, "distinct finding") +
             (skipped.empty() ? "" : Format(", {} skipped", skipped.size())) +
             advice);
}

Json ReproReport::ToJson() const {
  Json items = Json::array();
  for (const Reproduced& result : results) {
    Json& item = items.emplace_back(
        Json::object({{"files", result.files},
                      {"target", result.target},
                      {"ok", !result.crash && result.not_run.empty()}}));
    if (!result.not_run.empty()) item["not_run"] = result.not_run;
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
                       {"ok", Count().ok()},
                       {"results", items},
                       {"skipped", skipped}});
}

std::vector<std::string> SaveRegressions(const ReproReport& report,
                                         const std::string& name,
                                         const std::string& folder) {
  const std::vector<Reproduced>& results = report.results;
  const size_t findings = report.Count().failed;
  if (findings == 0 && (results.size() > 1 || !report.Count().ok())) {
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
    if (!Exists(paths[i])) WriteFileAtomically(paths[i], texts[i]);
  }
  return paths;
}

std::string DefaultRegressionFolder() {
  const std::string shipped = RealPath(DataRoot() + "/regressions");
  const bool in_checkout = Exists(DirectoryName(shipped) + "/CMakeLists.txt");
  return in_checkout && !IsDirectory("regressions") ? shipped : "regressions";
}

}  // namespace plumbline::harness
