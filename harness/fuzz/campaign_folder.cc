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
  Store(Part("corpus", fuzzer) + name, input, Durability::kUnsynced);
}

void CampaignFolder::MoveTo(const char* part, const Fuzzer& fuzzer,
                            const std::string& path) {
  Store(Part(part, fuzzer) + "/" + BaseName(path), ReadFile(path));
  RemoveAll(path);
}

void CampaignFolder::Prepare(const Fuzzer& fuzzer) {
  progress_.Show("preparing " + fuzzer.Name());
  ReplayerOf(fuzzer).RequireStart();
  ReviewFindings(fuzzer, path_, ledger_);
  for (const std::string& path : ListFiles(Part("set-aside", fuzzer))) {
    if (Triage(fuzzer, path, Source::kSetAside) == Outcome::kPasses)
      MoveTo("corpus", fuzzer, path);
  }
  for (const std::string& left : ListDirectory(Part("work", fuzzer)))
    Collect(fuzzer, left);
  const std::string seeds = fuzzer.target.SeedFolder(DataRoot());
  for (const std::string& seed : ListFiles(seeds)) AddToCorpus(fuzzer, seed);
  SetAsideFailingInputs(fuzzer);
}

Replayer& CampaignFolder::ReplayerOf(const Fuzzer& fuzzer) {
  return replayers_.try_emplace(fuzzer.Name(), fuzzer).first->second;
}

// Returns how many. It halves a run that fails, as most inputs pass.
size_t CampaignFolder::SetAsideFailing(const Fuzzer& fuzzer,
                                       std::span<const std::string> paths) {
  try {
    if (ReplayerOf(fuzzer).Pass({paths.begin(), paths.end()},
                                ToPassOver(fuzzer)))
      return 0;
  } catch (const ReplayKilled& error) {
    if (paths.size() == 1) progress_.Note(error.what());
  }
  progress_.Show("sorting out the crashing inputs of " + fuzzer.Name());
  if (const size_t half = paths.size() / 2; half > 0) {
    const size_t moved = SetAsideFailing(fuzzer, paths.first(half));
    return moved + SetAsideFailing(fuzzer, paths.subspan(half));
  }
  if (Triage(fuzzer, paths[0], Source::kSuspect) == Outcome::kPasses) return 0;
  MoveTo("set-aside", fuzzer, paths[0]);
  return 1;
}

// libFuzzer would stop at such an input at every start, and AFL++ would skip it
// without a word.
void CampaignFolder::SetAsideFailingInputs(const Fuzzer& fuzzer) {
  constexpr size_t kInputsPerRun = 200;
  const std::vector<std::string> paths = ListFiles(Part("corpus", fuzzer));
  size_t moved = 0;
  for (size_t start = 0; start < paths.size(); start += kInputsPerRun) {
    moved += SetAsideFailing(
        fuzzer, std::span(paths).subspan(
                    start, std::min(kInputsPerRun, paths.size() - start)));
  }
  if (moved == 0) return;
  progress_.Note(Format("moved {} from the corpus to {}",
                        Counted(moved, "failing input"),
                        Printable(Part("set-aside", fuzzer))));
}

std::unique_ptr<Worker> CampaignFolder::Start(const Fuzzer& fuzzer) {
  const std::string own =
      Format("{}/w{}", Part("work", fuzzer), ++workers_started_);
  return std::make_unique<Worker>(
      fuzzer, WorkerPlan{.corpus = Part("corpus", fuzzer),
                         .folder = own,
                         .passed_over = ToPassOver(fuzzer)});
}

PassedOver CampaignFolder::ToPassOver(const Fuzzer& fuzzer) {
  PassedOver entries = passed_over_[GroupOf(fuzzer)];
  if (fuzzer.users) entries.merge(starvation_[fuzzer.Name()].Resting());
  return entries;
}

void CampaignFolder::Spend(const Fuzzer& fuzzer, double seconds,
                           double wasted) {
  Starvation& starvation = starvation_[fuzzer.Name()];
  starvation.Spend(seconds, wasted);
  ledger_.starved.erase(fuzzer.Name());
  if (const auto causes = starvation.Causes(); !causes.empty())
    ledger_.starved[fuzzer.Name()] = causes;
}

// What the engine `passed_over` is not what it died of.
CampaignFolder::Outcome CampaignFolder::Triage(
    const Fuzzer& fuzzer, const std::string& path, Source source,
    const PassedOver& passed_over) try {
  const std::string input = ReadFile(path);
  // A crash that the engine has reported word for word before needs no replay.
  const std::string log = DirectoryName(path) + "/log";
  const std::optional<Crash> told = source == Source::kCrash && Exists(log)
                                        ? targets::ReadCrash(ReadFile(log))
                                        : std::nullopt;
  const std::string key = told && Contains(told->signature, "+0x")
                              ? fuzzer.Name() + " " + told->signature
                              : "";
  std::vector<Crash> causes = replayed_.contains(key)
                                  ? std::vector{replayed_.at(key)}
                                  : ReplayerOf(fuzzer).Causes(input);
  if (!key.empty() && !causes.empty() && !causes.back().id.empty())
    replayed_[key] = causes.back();
  std::erase_if(causes, [&](const Crash& crash) {
    return passed_over.contains(fuzzer.PassOverEntry(input, crash.cause));
  });
  if (causes.empty() && source != Source::kCrash) return Outcome::kPasses;
  if (causes.empty()) causes = {{kFlakyCause}};
  Outcome outcome = Outcome::kFailsAsManyDid;
  for (const Crash& crash : causes) {
    if (Record(fuzzer, {input, crash}, source) == Outcome::kFails)
      outcome = Outcome::kFails;
  }
  return outcome;
} catch (const ReplayKilled& error) {
  ledger_.untried.push_back(Format("set-aside/{}/{}: {}", fuzzer.Name(),
                                   BaseName(path), error.what()));
  return Outcome::kKilled;
}

// Counts it toward the open finding with that cause, which may be new.
CampaignFolder::Outcome CampaignFolder::Record(const Fuzzer& fuzzer,
                                               const FailingInput& failing,
                                               Source source) {
  const std::string& cause = failing.crash.cause;
  if (failing.crash.kind == Crash::kCheck) {
    passed_over_[GroupOf(fuzzer)].insert(
        fuzzer.PassOverEntry(failing.bytes, cause));
  } else {
    starvation_[fuzzer.Name()].NoteDeath(fuzzer.RestEntry(failing.bytes),
                                         cause);
  }
  const std::string id = fuzzer.IdOf(failing.crash);
  const std::string variant = VariantOfFinding(fuzzer, failing);
  std::vector<CampaignFinding>& findings = ledger_.findings;
  // On a variant where it is not known, a known cause needs its own example.
  const auto same =
      std::ranges::find_if(findings, [&](const CampaignFinding& old) {
        return old.group == GroupOf(fuzzer) && old.cause == cause &&
               !old.fixed &&
               ledger_.known.Lists(old.variants[0], id) ==
                   ledger_.known.Lists(variant, id);
      });
  if (same == findings.end()) {
    CampaignFinding finding;
    Open(fuzzer, failing, finding);
    findings.push_back(std::move(finding));
    RecordOnOtherVariants(fuzzer, failing);
    Save();
    return Outcome::kFails;
  }
  if (same->missing) Open(fuzzer, failing, *same);
  if (source != Source::kSetAside) ++same->hits;
  if (!IsAmong(variant, same->variants)) {
    same->variants.push_back(variant);
    return Outcome::kFails;
  }
  return same->hits > kKeptHits ? Outcome::kFailsAsManyDid : Outcome::kFails;
}

// Left to chance, the next run could meet it on a variant that is not listed.
void CampaignFolder::RecordOnOtherVariants(const Fuzzer& fuzzer,
                                           const FailingInput& failing) {
  if (!fuzzer.users || !fuzzer.suite()->siblings ||
      failing.crash.kind != Crash::kCheck)
    return;
  std::vector<std::string> siblings = fuzzer.suite()->siblings(failing.bytes);
  std::erase_if(siblings, [&](const std::string& each) {
    return fuzzer.VariantOf(each) == fuzzer.VariantOf(failing.bytes);
  });
  const ScratchFolder scratch;
  const auto paths = Map(siblings, [&](const std::string& each) {
    return scratch.Write(Fingerprint(each), each);
  });
  // Most often one run is enough to show that there is none.
  if (paths.empty() || ReplayerOf(fuzzer).Pass(paths)) return;
  for (const std::string& sibling : siblings) {
    for (const Crash& crash : ReplayerOf(fuzzer).Causes(sibling)) {
      if (crash.cause != failing.crash.cause) continue;
      // So that later runs see it again.
      Store(Part("set-aside", fuzzer) + "/" + Fingerprint(sibling), sibling);
      Record(fuzzer, {sibling, crash}, Source::kSetAside);
    }
  }
}

// Gives the finding a stored input.
void CampaignFolder::Open(const Fuzzer& fuzzer, FailingInput failing,
                          CampaignFinding& finding) {
  const std::string cause = failing.crash.cause;
  progress_.Note(Format("finding in {}: {}", Printable(fuzzer.Name()), cause));
  // A known one is not worth the time that it would take from fuzzing.
  if (cause != kFlakyCause &&
      !ledger_.known.Lists(VariantOfFinding(fuzzer, failing),
                           fuzzer.IdOf(failing.crash)))
    failing = ReplayerOf(fuzzer).Minimise(failing);
  const std::string file =
      Store(Part("findings", fuzzer) + "/crash-" + Fingerprint(failing.bytes),
            failing.bytes);
  finding = {
      .fuzzer = fuzzer.Name(),
      .group = GroupOf(fuzzer),
      .input = file.substr(path_.size() + 1),
      .meaning =
          fuzzer.target.target->decode(AsBytes(failing.bytes))->Describe(),
      .planted = fuzzer.planted,
      .hits = finding.hits,
      .build = cause == kFlakyCause ? fuzzer.Build() : ""};
  DescribeFailure(fuzzer, failing, file, finding);
}

void CampaignFolder::Take(const Fuzzer& fuzzer, const std::string& path,
                          Source source, const PassedOver& passed_over) {
  if (Triage(fuzzer, path, source, passed_over) == Outcome::kFailsAsManyDid) {
    RemoveAll(path);
  } else {
    MoveTo("set-aside", fuzzer, path);
  }
}

void CampaignFolder::CollectCrashes(const Fuzzer& fuzzer,
                                    const std::string& worker_folder) {
  const WorkerFiles files = ListWorkerFiles(worker_folder);
  for (const std::string& path : files.crashes)
    Take(fuzzer, path, Source::kCrash, files.passed_over);
}

void CampaignFolder::Collect(const Fuzzer& fuzzer,
                             const std::string& worker_folder) {
  CollectCrashes(fuzzer, worker_folder);
  const WorkerFiles files = ListWorkerFiles(worker_folder);
  for (const std::string& path : files.discoveries) AddToCorpus(fuzzer, path);
  for (const std::string& path : files.suspects)
    Take(fuzzer, path, Source::kSuspect, {});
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
           fuzzer.Environment(),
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
