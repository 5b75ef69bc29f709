#include "harness/fuzz/campaign_folder.h"

#include <sys/file.h>

#include <algorithm>

#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::harness {
namespace {

// An engine can hit one bug several times a second, for hours.
constexpr uint64_t kKeptHits = 20;
// Some bugs show only now and then.
constexpr int kReplaysToBeFixed = 10;

// Never replaces other contents: the name grows until it is free. Returns it.
std::string Store(std::string path, const std::string& contents,
                  Durability durability = Durability::kSynced) {
  while (Exists(path) && ReadFile(path) != contents) path += "+";
  MakeDirectories(DirectoryName(path));
  if (!Exists(path)) WriteFileAtomically(path, contents, durability);
  return path;
}

// Targets of one subject share a decoder, and so its bugs.
std::string GroupOf(const Fuzzer& fuzzer) {
  return fuzzer.users || !fuzzer.planted.empty() ? fuzzer.Name()
                                                 : fuzzer.target.subject->name;
}

}  // namespace

CampaignFolder::CampaignFolder(const std::string& path, Progress& progress)
    : path_(RealPath(path)), progress_(progress) {
  MakeDirectories(path_);
  lock_.reset(opendir(path_.c_str()));
  if (!lock_) throw InputError("cannot open " + Printable(path));
  if (flock(dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0)
    throw InputError("another campaign is running in " + Printable(path));
  if (Exists(path_ + "/campaign.json")) {
    ledger_ = Ledger::Load(path_ + "/campaign.json");
  } else if (ListDirectory(path_).empty()) {
    Save();
  } else {
    throw InputError(Printable(path) +
                     " is neither empty nor a campaign; choose another --dir");
  }
}

std::string CampaignFolder::Part(const char* part, const Fuzzer& fuzzer) const {
  return Format("{}/{}/{}", path_, part, fuzzer.Name());
}

void CampaignFolder::AddToCorpus(const Fuzzer& fuzzer,
                                 const std::string& path) {
  const std::string input = ReadFile(path);
  const std::string name = "/" + Fingerprint(input);
  if (Exists(Part("set-aside", fuzzer) + name)) return;
  Store(Part("corpus", fuzzer) + name, input, Durability::kLoose);
}

void CampaignFolder::MoveTo(const char* part, const Fuzzer& fuzzer,
                            const std::string& path) {
  Store(Part(part, fuzzer) + "/" + BaseName(path), ReadFile(path));
  RemoveAll(path);
}

void CampaignFolder::Prepare(const Fuzzer& fuzzer) {
  progress_.Show("preparing " + fuzzer.Name());
  Replayer replayer(fuzzer);
  replayer.RequireStart();
  ReviewFindings(fuzzer, replayer);
  for (const std::string& path : ListFiles(Part("set-aside", fuzzer))) {
    const Outcome outcome = Triage(fuzzer, path, Source::kSetAside);
    if (outcome == Outcome::kPasses) MoveTo("corpus", fuzzer, path);
    if (outcome == Outcome::kHangs) break;  // The rest may take as long.
  }
  for (const std::string& left : ListDirectory(Part("work", fuzzer)))
    Collect(fuzzer, left);
  const std::string seeds = fuzzer.target.SeedFolder(DataRoot());
  for (const std::string& seed : ListFiles(seeds)) AddToCorpus(fuzzer, seed);
  SetAsideFailingInputs(fuzzer, replayer);
}

void CampaignFolder::ReviewFindings(const Fuzzer& fuzzer, Replayer& replayer) {
  for (CampaignFinding& finding : ledger_.findings) {
    const std::string input = path_ + "/" + finding.input;
    if (finding.fuzzer != fuzzer.Name() || !Exists(input)) continue;
    // Another program of the same name says nothing of it. One that moved does.
    if (finding.users_fuzzer != fuzzer.program && Exists(finding.users_fuzzer))
      continue;
    if (finding.cause == kFlakyCause && !finding.fixed) {
      if (finding.build.empty()) finding.build = fuzzer.Build();
      if (finding.build == fuzzer.Build()) continue;
    }
    int replays = finding.fixed ? 1 : kReplaysToBeFixed;
    while (replays > 0 && replayer.Pass({input})) --replays;
    finding.fixed = replays == 0;
  }
}

// libFuzzer would stop at such an input at every start, and AFL++ would skip it
// without a word.
void CampaignFolder::SetAsideFailingInputs(const Fuzzer& fuzzer,
                                           Replayer& replayer) {
  constexpr size_t kInputsPerRun = 200;
  const std::vector<std::string> paths = ListFiles(Part("corpus", fuzzer));
  size_t moved = 0;
  for (size_t start = 0; start < paths.size(); start += kInputsPerRun) {
    const auto run = std::span(paths).subspan(
        start, std::min(kInputsPerRun, paths.size() - start));
    try {
      if (replayer.Pass({run.begin(), run.end()})) continue;
    } catch (const ReplayKilled& error) {
      progress_.Note(error.what());
    }
    for (const std::string& path : run) {
      progress_.Show("sorting out the crashing inputs of " + fuzzer.Name());
      if (Triage(fuzzer, path, Source::kSuspect) == Outcome::kPasses) continue;
      MoveTo("set-aside", fuzzer, path);
      ++moved;
    }
  }
  if (moved == 0) return;
  progress_.Note(Format("moved {} from the corpus to {}",
                        Counted(moved, "failing input"),
                        Printable(Part("set-aside", fuzzer))));
}

std::unique_ptr<Worker> CampaignFolder::Start(const Fuzzer& fuzzer) {
  const std::string own =
      Format("{}/w{}", Part("work", fuzzer), ++workers_started_);
  return std::make_unique<Worker>(fuzzer,
                                  WorkerPlan{Part("corpus", fuzzer), own});
}

CampaignFolder::Outcome CampaignFolder::Triage(const Fuzzer& fuzzer,
                                               const std::string& path,
                                               Source source) try {
  const std::string input = ReadFile(path);
  Replayer replayer(fuzzer);
  const std::optional<std::string> quick = replayer.QuickCause(input);
  if (!quick && source != Source::kCrash) return Outcome::kPasses;
  const std::string key = fuzzer.Name() + " " + quick.value_or("");
  const size_t known = ledger_.findings.size();
  if (!finding_of_quick_cause_.contains(key)) {
    const Crash crash =
        quick == kHangCause
            ? Crash{kHangCause}
            : replayer.Replay(input).value_or(Crash{kFlakyCause});
    finding_of_quick_cause_[key] = Record(fuzzer, replayer, {input, crash});
  }
  CampaignFinding& finding = ledger_.findings[finding_of_quick_cause_[key]];
  if (ledger_.findings.size() == known && source != Source::kSetAside)
    ++finding.hits;
  if (quick == kHangCause) return Outcome::kHangs;
  return finding.hits > kKeptHits ? Outcome::kFailsAsManyDid : Outcome::kFails;
} catch (const ReplayKilled& error) {
  ledger_.untried.push_back(Format("set-aside/{}/{}: {}", fuzzer.Name(),
                                   BaseName(path), error.what()));
  return Outcome::kKilled;
}

// Returns the index of the open finding with that cause, which may be new.
size_t CampaignFolder::Record(const Fuzzer& fuzzer, Replayer& replayer,
                              FailingInput failing) {
  const std::string cause = failing.crash.cause;
  std::vector<CampaignFinding>& findings = ledger_.findings;
  const auto same = [&](const CampaignFinding& old) {
    return old.group == GroupOf(fuzzer) && old.cause == cause && !old.fixed;
  };
  const size_t index =
      std::find_if(findings.begin(), findings.end(), same) - findings.begin();
  if (index < findings.size() && !findings[index].missing) return index;
  progress_.Note(Format("finding in {}: {}", Printable(fuzzer.Name()), cause));
  if (cause != kFlakyCause) failing = replayer.Minimise(failing);
  const std::string file =
      Store(Part("findings", fuzzer) + "/crash-" + Fingerprint(failing.bytes),
            failing.bytes);
  if (index == findings.size()) findings.emplace_back();
  findings[index] = {
      .fuzzer = fuzzer.Name(),
      .group = GroupOf(fuzzer),
      .cause = cause,
      .input = file.substr(path_.size() + 1),
      .meaning =
          fuzzer.target.target->decode(AsBytes(failing.bytes))->Describe(),
      .report = failing.crash.report,
      .command = fuzzer.ReproCommand(file),
      .users_fuzzer = fuzzer.users ? fuzzer.program : "",
      .planted = fuzzer.planted,
      .hits = findings[index].hits,
      .build = cause == kFlakyCause ? fuzzer.Build() : ""};
  Save();
  return index;
}

void CampaignFolder::CollectCrashes(const Fuzzer& fuzzer,
                                    const std::string& worker_folder) {
  for (const std::string& path : ListWorkerFiles(worker_folder).crashes) {
    if (Triage(fuzzer, path, Source::kCrash) == Outcome::kFailsAsManyDid) {
      RemoveAll(path);
    } else {
      MoveTo("set-aside", fuzzer, path);
    }
  }
}

void CampaignFolder::Collect(const Fuzzer& fuzzer,
                             const std::string& worker_folder) {
  CollectCrashes(fuzzer, worker_folder);
  const WorkerFiles files = ListWorkerFiles(worker_folder);
  for (const std::string& path : files.discoveries) AddToCorpus(fuzzer, path);
  // One hang is enough to report, and each takes long to replay.
  bool hung = false;
  for (const std::string& path : files.suspects) {
    hung = hung || Triage(fuzzer, path, Source::kSuspect) == Outcome::kHangs;
    MoveTo("set-aside", fuzzer, path);
  }
  ledger_.SeriesOf(fuzzer.Name(), EngineName(fuzzer.engine)).corpus_size =
      ListFiles(Part("corpus", fuzzer)).size();
  RemoveAll(worker_folder);
}

void CampaignFolder::Save() {
  WriteFileAtomically(path_ + "/campaign.json", Dump(ledger_.ToJson()));
  WriteFileAtomically(path_ + "/report.html", ledger_.Html());
}

std::optional<size_t> CampaignFolder::MinimiseInto(const Fuzzer& fuzzer,
                                                   const std::string& root) {
  if (ListFiles(Part("corpus", fuzzer)).empty()) return std::nullopt;
  Replayer(fuzzer).RequireStart();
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
  MustRun({{fuzzer.program, "-merge=1", "-use_counters=0", "merged",
            Part("corpus", fuzzer)},
           {PlantedSetting(fuzzer.planted)},
           scratch.path()},
          3600);
  size_t added = 0;
  for (const std::string& path : ListFiles(scratch.path() + "/merged")) {
    if (BaseName(path).starts_with("old-")) continue;
    const std::string input = ReadFile(path);
    Store(seeds + "/" + Fingerprint(input), input);
    ++added;
  }
  return added;
}

}  // namespace plumbline::harness
