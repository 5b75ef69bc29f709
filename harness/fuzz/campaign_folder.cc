#include "harness/fuzz/campaign_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "harness/fuzz/campaign_report.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::harness {
namespace {

constexpr const char* kFlakyCause = "a crash that does not repeat on its own";

// Targets of one subject share a decoder, and so its bugs.
std::string GroupOf(const Fuzzer& fuzzer) {
  return fuzzer.users || !fuzzer.planted.empty() ? fuzzer.Name()
                                                 : fuzzer.target.subject->name;
}

}  // namespace

CampaignFolder::CampaignFolder(const std::string& path, Progress& progress)
    : path_(RealPath(path)), progress_(progress) {
  const std::string ledger = path_ + "/campaign.json";
  if (!Exists(ledger) && !ListDirectory(path_).empty()) {
    throw InputError(Printable(path) +
                     " is neither empty nor a campaign; choose another --dir");
  }
  MakeDirectories(path_);
  if (Exists(ledger)) ledger_ = Ledger::Load(ledger);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0) {
    close(lock_);
    throw InputError("another campaign is running in " + Printable(path));
  }
  Save();
}

CampaignFolder::~CampaignFolder() { close(lock_); }

std::string CampaignFolder::Part(const char* part, const Fuzzer& fuzzer) const {
  return Format("{}/{}/{}", path_, part, fuzzer.Name());
}

void CampaignFolder::AddToCorpus(const Fuzzer& fuzzer,
                                 const std::string& path) {
  const std::string input = ReadFile(path);
  const std::string copy = Part("corpus", fuzzer) + "/" + Fingerprint(input);
  if (!Exists(copy)) WriteFileAtomically(copy, input, Durability::kLoose);
}

void CampaignFolder::Prepare(const Fuzzer& fuzzer) {
  progress_.Show("preparing " + fuzzer.Name());
  MakeDirectories(Part("corpus", fuzzer));
  Replayer replayer(fuzzer);
  for (CampaignFinding& finding : ledger_.findings) {
    const std::string input = path_ + "/" + finding.input;
    if (finding.fuzzer == fuzzer.Name())
      finding.fixed = !Exists(input) || replayer.Pass({input});
  }
  for (const std::string& left : ListDirectory(Part("work", fuzzer)))
    Collect(fuzzer, left);
  for (const std::string& seed :
       ListFiles(fuzzer.target.SeedFolder(DataRoot()))) {
    AddToCorpus(fuzzer, seed);
  }
  RemoveCrashingInputs(fuzzer, replayer);
}

// libFuzzer would stop at such an input at every start, and AFL++ would skip it
// without a word.
void CampaignFolder::RemoveCrashingInputs(const Fuzzer& fuzzer,
                                          Replayer& replayer) {
  constexpr size_t kInputsPerRun = 200;
  const std::vector<std::string> paths = ListFiles(Part("corpus", fuzzer));
  for (size_t start = 0; start < paths.size(); start += kInputsPerRun) {
    const auto run = std::span(paths).subspan(
        start, std::min(kInputsPerRun, paths.size() - start));
    if (replayer.Pass({run.begin(), run.end()})) continue;
    for (const std::string& path : run) {
      progress_.Show("sorting out the crashing inputs of " + fuzzer.Name());
      if (replayer.Pass({path})) continue;
      Triage(fuzzer, ReadFile(path), true);
      RemoveAll(path);
    }
  }
}

WorkerPlan CampaignFolder::NewPlan(const Fuzzer& fuzzer) {
  return {Part("corpus", fuzzer),
          Format("{}/w{}", Part("work", fuzzer), ++workers_started_)};
}

void CampaignFolder::Triage(const Fuzzer& fuzzer, const std::string& input,
                            bool crashed) {
  Replayer replayer(fuzzer);
  const std::optional<std::string> quick = replayer.QuickCause(input);
  if (!quick && !crashed) return;  // The machine was busy.
  const std::string key = fuzzer.Name() + " " + quick.value_or("");
  if (const auto seen = finding_of_quick_cause_.find(key);
      seen != finding_of_quick_cause_.end()) {
    ++ledger_.findings[seen->second].hits;
    return;
  }
  const Crash crash = quick == kHangCause
                          ? Crash{kHangCause}
                          : replayer.Replay(input).value_or(Crash{kFlakyCause});
  std::vector<CampaignFinding>& findings = ledger_.findings;
  const auto same = std::find_if(
      findings.begin(), findings.end(), [&](const CampaignFinding& old) {
        return old.group == GroupOf(fuzzer) && old.cause == crash.cause &&
               !old.fixed;
      });
  const size_t index = same - findings.begin();
  if (same != findings.end()) {
    ++same->hits;
  } else {
    progress_.Note(Format("finding in {}: {}", fuzzer.Name(), crash.cause));
    const std::string small = quick ? replayer.Minimise(input, crash) : input;
    const std::string file =
        Format("findings/{}/crash-{}", fuzzer.Name(), Fingerprint(small));
    MakeDirectories(Part("findings", fuzzer));
    WriteFileAtomically(path_ + "/" + file, small);
    findings.push_back(
        {fuzzer.Name(), GroupOf(fuzzer), crash.cause, file,
         fuzzer.target.target->decode(AsBytes(small))->Describe(),
         small == input ? crash.report
                        : replayer.Replay(small).value_or(crash).report,
         fuzzer.ReproCommand(path_ + "/" + file),
         fuzzer.users ? fuzzer.program : "", fuzzer.planted});
    Save();
  }
  finding_of_quick_cause_[key] = index;
}

void CampaignFolder::CollectCrashes(const Fuzzer& fuzzer,
                                    const std::string& worker_folder) {
  for (const std::string& path : ListWorkerFiles(worker_folder).crashes) {
    Triage(fuzzer, ReadFile(path), true);
    RemoveAll(path);
  }
}

void CampaignFolder::Collect(const Fuzzer& fuzzer,
                             const std::string& worker_folder) {
  CollectCrashes(fuzzer, worker_folder);
  const WorkerFiles files = ListWorkerFiles(worker_folder);
  for (const std::string& path : files.discoveries) AddToCorpus(fuzzer, path);
  // One hang is enough to report, and each takes long to replay.
  if (!files.slow.empty()) Triage(fuzzer, ReadFile(files.slow[0]), false);
  ledger_.SeriesOf(fuzzer.Name(), EngineName(fuzzer.engine)).corpus_size =
      ListFiles(Part("corpus", fuzzer)).size();
  RemoveAll(worker_folder);
}

void CampaignFolder::Save() {
  WriteFileAtomically(path_ + "/campaign.json", Dump(ledger_.ToJson()));
  WriteFileAtomically(path_ + "/report.html", CampaignHtml(ledger_));
}

size_t CampaignFolder::MinimiseInto(const Fuzzer& fuzzer,
                                    const std::string& root) {
  if (ListFiles(Part("corpus", fuzzer)).empty()) return 0;
  for (const std::string& left : ListDirectory(Part("work", fuzzer)))
    Collect(fuzzer, left);
  // libFuzzer merges into a copy, so that a kill leaves no half-written seed.
  const ScratchFolder scratch;
  const std::string seeds = fuzzer.target.SeedFolder(root);
  MakeDirectories(scratch.path() + "/merged");
  for (const std::string& seed : ListFiles(seeds)) {
    scratch.Write("merged/old-" + BaseName(seed), ReadFile(seed));
  }
  // Edges alone: with hit counts, seeds would run into the thousands.
  const Completed merge = Run({{fuzzer.program, "-merge=1", "-use_counters=0",
                                "merged", Part("corpus", fuzzer)},
                               fuzzer.Environment(),
                               scratch.path()},
                              3600);
  if (!merge.ok()) {
    throw InputError(Format("merging {} {}:\n{}", fuzzer.Name(),
                            merge.Describe(), merge.errors));
  }
  MakeDirectories(seeds);
  size_t added = 0;
  for (const std::string& path : ListFiles(scratch.path() + "/merged")) {
    if (BaseName(path).starts_with("old-")) continue;
    const std::string input = ReadFile(path);
    WriteFileAtomically(seeds + "/" + Fingerprint(input), input);
    ++added;
  }
  return added;
}

}  // namespace plumbline::harness
