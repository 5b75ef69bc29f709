// A campaign's files:
//
//   campaign.json      the ledger
//   report.html
//   corpus/NAME/       shared by both engines
//   findings/NAME/     one minimised input per cause
//   set-aside/NAME/    inputs that failed, or might; each run tries them again
//   work/NAME/         running engines; collected when they end, or next time
#ifndef HARNESS_FUZZ_CAMPAIGN_FOLDER_H_
#define HARNESS_FUZZ_CAMPAIGN_FOLDER_H_

#include <dirent.h>

#include <map>
#include <memory>
#include <span>
#include <string>

#include "harness/fuzz/ledger.h"
#include "harness/fuzz/starvation.h"
#include "harness/fuzz/triage.h"
#include "harness/fuzz/worker.h"
#include "harness/report/progress.h"

namespace plumbline::harness {

class CampaignFolder {
 public:
  /// Creates or reopens it. Throws InputError if another campaign is using it,
  /// or if it holds something else.
  CampaignFolder(const std::string& path, Progress& progress);

  Ledger& ledger() { return ledger_; }

  /// Copies in the seeds, collects what a killed run left, and replays old
  /// findings to see which are fixed. First makes sure that the fuzzer starts.
  void Prepare(const Fuzzer& fuzzer);

  std::unique_ptr<Worker> Start(const Fuzzer& fuzzer);

  /// What its engines should pass over by now, so as to find something new.
  PassedOver ToPassOver(const Fuzzer& fuzzer);
  /// See Starvation::Spend.
  void Spend(const Fuzzer& fuzzer, double seconds, double wasted);

  /// Triages a running worker's crashes.
  void CollectCrashes(const Fuzzer& fuzzer, const std::string& worker_folder);
  /// Takes all that an ended worker found, then removes its folder.
  void Collect(const Fuzzer& fuzzer, const std::string& worker_folder);

  /// Writes the ledger and the report.
  void Save();

  /// Adds to the fuzzer's seeds under `root` the fewest inputs that keep the
  /// campaign's coverage. Returns how many, or nothing if it has no corpus.
  std::optional<size_t> MinimiseInto(const Fuzzer& fuzzer,
                                     const std::string& root);

 private:
  enum class Source : uint8_t { kCrash, kSuspect, kSetAside };
  enum class Outcome : uint8_t { kPasses, kFails, kFailsAsManyDid, kKilled };

  [[nodiscard]] std::string Part(const char* part, const Fuzzer& fuzzer) const;
  void AddToCorpus(const Fuzzer& fuzzer, const std::string& path);
  void MoveTo(const char* part, const Fuzzer& fuzzer, const std::string& path);
  Replayer& ReplayerOf(const Fuzzer& fuzzer);
  size_t SetAsideFailing(const Fuzzer& fuzzer,
                         std::span<const std::string> paths);
  void SetAsideFailingInputs(const Fuzzer& fuzzer);
  Outcome Triage(const Fuzzer& fuzzer, const std::string& path, Source source,
                 const PassedOver& passed_over = {});
  void Take(const Fuzzer& fuzzer, const std::string& path, Source source,
            const PassedOver& passed_over);
  Outcome Record(const Fuzzer& fuzzer, const FailingInput& failing,
                 Source source);
  void RecordOnOtherVariants(const Fuzzer& fuzzer, const FailingInput& failing);
  void Open(const Fuzzer& fuzzer, FailingInput failing,
            CampaignFinding& finding);

  std::string path_;
  Progress& progress_;
  std::unique_ptr<DIR, int (*)(DIR*)> lock_{nullptr, closedir};
  Ledger ledger_;
  size_t workers_started_ = 0;
  std::map<std::string, PassedOver> passed_over_;  // By group.
  // By fuzzer.
  std::map<std::string, Replayer> replayers_;
  std::map<std::string, Starvation> starvation_;
  // What replays made of a crash, by the fuzzer and the engine's own report.
  std::map<std::string, Crash> replayed_;
};

/// Replays each of the fuzzer's findings under the conventions that found it.
/// One that passes is fixed. One that fails otherwise than it did, as when an
/// earlier release named it, takes today's cause.
void ReviewFindings(const Fuzzer& fuzzer, const std::string& folder,
                    Ledger& ledger);

/// What a known-failures file lists it under.
std::string VariantOfFinding(const Fuzzer& fuzzer, const FailingInput& failing);

/// Sets what the finding says of how its input, in `file`, fails.
void DescribeFailure(const Fuzzer& fuzzer, const FailingInput& failing,
                     const std::string& file, CampaignFinding& finding);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_CAMPAIGN_FOLDER_H_
