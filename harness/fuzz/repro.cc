#include "harness/fuzz/repro.h"

#include <algorithm>
#include <filesystem>

#include "harness/fuzz/ledger.h"
#include "harness/report/environment.h"
#include "harness/report/progress.h"
#include "support/files.h"
#include "support/format.h"
#include "support/read_text.h"
#include "targets/engine/regression.h"
#include "targets/engine/subject.h"

namespace plumbline::harness {
namespace {

constexpr size_t kMaxInputSize = size_t{64} << 20;

// A resumed AFL++ renames its folders to crashes.DATE and hangs.DATE.
bool HoldsFindings(const std::string& name) {
  return name.starts_with("crashes") || name.starts_with("hangs") ||
         name == "findings";
}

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
    record = {.users_fuzzer = finding.users_fuzzer,
              .planted = finding.planted,
              .conventions = finding.conventions};
  }
  return record;
}

Reproduced ResultOf(const std::string& path, const Fuzzer& fuzzer,
                    const std::string& input) {
  return {.files = {path},
          .target = fuzzer.Name(),
          .subject = fuzzer.target.subject,
          .input = fuzzer.target.target->decode(AsBytes(input)),
          .sizes = Counted(input.size(), "byte"),
          .conventions = fuzzer.conventions,
          .command = fuzzer.ReproCommand(path == "-" ? path : RealPath(path))};
}

// Conventions in the environment win over those that the campaign recorded.
Fuzzer UsersFuzzerFor(const std::string& program,
                      const CampaignFinding& record) {
  Fuzzer fuzzer = UsersFuzzer(program);
  if (fuzzer.users && std::getenv(kConventionsVariable) == nullptr)
    fuzzer.conventions = record.conventions.value_or("");
  return fuzzer;
}

class Session {
 public:
  explicit Session(const ReproOptions& options) : options_(options) {}

  ReproReport Run() {
    for (const std::string& path : options_.paths) {
      const size_t before = inputs_.size() + missing_.size();
      if (path == "-" || !IsDirectory(path)) {
        AddFile(path);
        continue;
      }
      AddFolder(path, {});
      if (inputs_.size() + missing_.size() == before)
        throw InputError(Printable(path) + " holds no input to replay");
    }
    Progress progress;
    for (const std::string& path : inputs_) {
      if (inputs_.size() > 1) progress.Show("replaying " + path);
      Replay(path);
    }
    Append(results_, missing_);
    if (options_.fuzzer.empty() && !targets::kSanitized &&
        !Exists(OurFuzzer(targets::AllTargets().at(0)).program)) {
      skipped_.emplace_back(
          "the sanitizers, as this Plumbline was built without clang");
    }
    return {std::move(results_), std::move(skipped_)};
  }

 private:
  void AddFile(const std::string& path) {
    if (BaseName(path) == "README.txt") {
      skipped_.push_back(path + ", which is no input");
    } else {
      inputs_.push_back(path);
    }
  }

  // `above` has the real paths of the folders that we are in.
  void AddFolder(const std::string& folder, std::set<std::string> above) {
    if (!above.insert(RealPath(folder)).second) return;
    const std::string ledger = folder + "/campaign.json";
    const bool is_output = Exists(ledger) || Exists(folder + "/fuzzer_setup");
    if (is_output) skipped_.push_back("all but the findings of " + folder);
    if (Exists(ledger)) {
      for (const CampaignFinding& finding : Ledger::Load(ledger).findings) {
        if (!finding.missing) continue;
        missing_.push_back(
            {.files = {folder + "/" + finding.input},
             .target = "missing",
             .not_run =
                 "the campaign's finding is open, but its file is gone"});
      }
    }
    // Hidden files too, so that none is left out in silence.
    const std::set<std::filesystem::path> paths(
        std::filesystem::directory_iterator{folder}, {});
    for (const std::string path : paths) {
      if (is_output && !HoldsFindings(BaseName(path))) continue;
      if (BaseName(path).starts_with('.')) {
        skipped_.push_back(path + ", which is hidden");
      } else if (IsDirectory(path)) {
        AddFolder(path, above);
      } else if (Exists(path) && !RegularFileSize(path)) {
        skipped_.push_back(path + ", which is no regular file");
      } else {
        AddFile(path);
      }
    }
  }

  void Replay(const std::string& path) try {
    const std::string contents = ReadFile(path, kMaxInputSize);
    if (const std::string text = DecodeText(contents); IsRegression(path, text))
      return ReplayFile(path, text);
    const CampaignFinding record = RecordOf(path);
    const std::optional<Fuzzer> fuzzer = FuzzerOf(path, record);
    if (!fuzzer) return ReplayInAll(path, contents);
    if (Fails(path, contents, *fuzzer, record.cause)) return;
    results_.push_back(ResultOf(path, *fuzzer, contents));
    if (record.cause == kFlakyCause && !record.fixed &&
        (record.build.empty() || !Exists(fuzzer->program) ||
         record.build == fuzzer->Build())) {
      results_.back().not_run =
          "it crashed this fuzzer in the campaign, but not on its own";
    }
  } catch (const ReplayKilled& error) {
    results_.push_back(
        {.files = {path}, .target = "killed", .not_run = error.what()});
  }

  [[nodiscard]] std::optional<Fuzzer> FuzzerOf(
      const std::string& path, const CampaignFinding& record) const {
    if (!options_.fuzzer.empty())
      return UsersFuzzerFor(options_.fuzzer, record);
    const bool as_recorded =
        options_.target.empty() && options_.planted.empty();
    if (as_recorded && !record.users_fuzzer.empty())
      return UsersFuzzerFor(record.users_fuzzer, record);
    const std::optional<targets::SubjectTarget> target =
        options_.target.empty() ? TargetOfFile(path)
                                : targets::FindTarget(options_.target);
    if (!target) return std::nullopt;
    return OurFuzzer(*target, Engine::kLibFuzzer, "",
                     as_recorded ? record.planted : options_.planted);
  }

  // In every target whose subject has the planted bug, if one is named.
  void ReplayInAll(const std::string& path, const std::string& contents) {
    const std::string& planted = options_.planted;
    size_t tried = 0;
    bool failed = false;
    for (const targets::SubjectTarget& target : targets::AllTargets()) {
      const auto bugs =
          Map(target.subject->planted, &targets::PlantedBug::name);
      if (!planted.empty() && !IsAmong(planted, bugs)) continue;
      ++tried;
      failed |= Fails(path, contents,
                      OurFuzzer(target, Engine::kLibFuzzer, "", planted));
    }
    if (tried == 0)
      throw InputError("there is no planted bug " + Excerpt(planted));
    if (failed) return;
    results_.push_back({.files = {path},
                        .target = Format("all {} targets", tried),
                        .sizes = Counted(contents.size(), "byte"),
                        .not_run = Reproduced::kNoTarget});
  }

  // Null if there is none.
  Reproduced* AddToDuplicate(const std::string& path,
                             const targets::Subject* subject,
                             const Crash& crash) {
    for (Reproduced& earlier : results_) {
      if (earlier.subject != subject || !earlier.crash ||
          earlier.crash->cause != crash.cause)
        continue;
      if (earlier.files.back() != path) earlier.files.push_back(path);
      return &earlier;
    }
    return nullptr;
  }

  void ReplayFile(const std::string& path, const std::string& text) {
    if (!options_.fuzzer.empty()) {
      throw InputError(
          "--fuzzer replays fuzz inputs; `plumbline conform` runs the "
          "regressions against your decoder");
    }
    auto [subject, input] = targets::ReadRegression(ParseJson(text, path));
    const std::optional<Crash> crash = ReplayRegression(text, options_.planted);
    if (crash && AddToDuplicate(path, subject, *crash) != nullptr) return;
    results_.push_back(
        {{path}, "regression", subject, std::move(input), "", crash});
  }

  // Records the finding, if there is one: of several, that with this cause.
  bool Fails(const std::string& path, const std::string& contents,
             const Fuzzer& fuzzer, const std::string& cause = "") {
    Replayer replayer(fuzzer);
    std::vector<Crash> causes = replayer.Causes(contents);
    if (causes.empty()) return false;
    std::stable_partition(
        causes.begin(), causes.end(),
        [&](const Crash& crash) { return crash.cause == cause; });
    Reproduced* result = AddToDuplicate(path, fuzzer.target.subject, causes[0]);
    if (result == nullptr) {
      const FailingInput small = replayer.Minimise({contents, causes[0]});
      result = &results_.emplace_back(ResultOf(path, fuzzer, small.bytes));
      result->crash = small.crash;
      result->sizes = Counted(contents.size(), "byte");
      if (small.bytes != contents)
        result->sizes += Format(", minimised to {}", small.bytes.size());
    }
    for (const Crash& other : std::span(causes).subspan(1))
      result->other_causes.insert(other.cause);
    return true;
  }

  const ReproOptions& options_;
  std::vector<std::string> inputs_;
  std::vector<Reproduced> missing_;  // A campaign's open findings, now gone.
  std::vector<Reproduced> results_;
  std::vector<std::string> skipped_;
};

}  // namespace

ReproReport Reproduce(const ReproOptions& options) {
  return Session(options).Run();
}

}  // namespace plumbline::harness
