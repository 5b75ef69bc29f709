#include "harness/fuzz/campaign.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <map>

#include "harness/fuzz/campaign_folder.h"
#include "support/format.h"
#include "support/terminal.h"
#include "targets/conformance/serve.h"

namespace plumbline::harness {
namespace {

constexpr double kShortestTurn = 1;
constexpr double kLongestTurn = 300;
// How long past its turn an engine may take to get through the corpus.
constexpr double kStartGrace = 60;
constexpr double kSaveInterval = 5;

// Runs `conform` on a user's fuzzer, which serves as its own adapter. Fuzzing
// alone cannot tell a known wrong answer from a new one with its symptom.
Conformance AskSuite(const Fuzzer& fuzzer, const KnownFailures& known,
                     uint64_t seed) {
  // Each costs a sanitized program's start.
  constexpr size_t kMostCrashes = 2000;
  // An engine runs the kit only once it has an input, and any file will do.
  const std::vector<std::string> adapter = {
      "env", Format("{}=1", targets::kServeVariable), fuzzer.program,
      fuzzer.program};
  const std::string conventions =
      Run({adapter}, kHangSeconds,
          std::string(targets::kConventionsRequest) + "\n")
          .output;
  return Conform({.subject = fuzzer.target.subject,
                  .adapter = adapter,
                  .declared = fuzzer.suite()->ParseDeclared(conventions),
                  .seed = seed,
                  .timeout = kHangSeconds,
                  .known = &known,
                  .most_breakdowns = kMostCrashes});
}

struct Turn {
  size_t fuzzer;
  double length;
  std::unique_ptr<Worker> worker;
  WorkerStats counted;  ///< What the ledger already has of it.
  double counted_seconds = 0;
};

class Campaign {
 public:
  Campaign(const CampaignOptions& options, Progress& progress)
      : options_(options),
        progress_(progress),
        folder_(options.folder, progress),
        granted_(options.fuzzers.size()) {}

  CampaignResult Run() {
    int signal = 0;
    ledger_.known = options_.known;
    for (const Fuzzer& fuzzer : options_.fuzzers)
      ledger_.executed[fuzzer.Name()] = 0;
    try {
      for (const Fuzzer& fuzzer : options_.fuzzers) folder_.Prepare(fuzzer);
      for (const Fuzzer& fuzzer : options_.fuzzers) {
        if (!fuzzer.users || !options_.suite_seed) continue;
        const double start = Now();
        ledger_.suites.push_back(
            AskSuite(fuzzer, options_.known, *options_.suite_seed));
        deadline_ += Now() - start;
      }
      PlanTurns();
      while (StartTurns()) Watch();
    } catch (const Interrupted&) {
      signal = ClearInterrupt();
      progress_.Note("stopping; the same command resumes");
      for (Turn& turn : turns_) turn.worker->Stop();
      for (Turn& turn : turns_) Finish(turn);
    } catch (const InputError& error) {
      // So that the ledger and the report claim no pass.
      ledger_.untried.emplace_back(error.what());
      folder_.Save();
      throw;
    }
    folder_.Save();
    return {ledger_, signal};
  }

 private:
  // Each fuzzer gets an equal share, in equal turns.
  void PlanTurns() {
    const auto jobs = static_cast<double>(options_.jobs);
    const auto fuzzers = static_cast<double>(granted_.size());
    const double left = std::max(deadline_ - Now(), kShortestTurn);
    const double share = left * jobs / fuzzers;
    // With this many turns each, no job is left idle at the end.
    const double even = fuzzers < jobs ? jobs : 1;
    const double turns = even * std::ceil(share / even / kLongestTurn);
    turn_length_ = std::max(share / turns, kShortestTurn);
  }

  // What a fuzzer gets even if minimising its first finding took all the time.
  [[nodiscard]] double LeastShare() const {
    constexpr double kAfterAFinding = 3;
    if (ledger_.OpenFindings() == 0) return kShortestTurn;
    return std::clamp(options_.seconds / static_cast<double>(granted_.size()),
                      kShortestTurn, kAfterAFinding);
  }

  // Returns whether any is running.
  bool StartTurns() {
    while (turns_.size() < options_.jobs) {
      const size_t next = std::ranges::min_element(granted_) - granted_.begin();
      const double left = deadline_ - Now();
      if (left < kShortestTurn && granted_[next] >= LeastShare()) break;
      const double length = std::clamp(left, kShortestTurn, turn_length_);
      turns_.push_back({next, length, folder_.Start(options_.fuzzers[next])});
      granted_[next] += length;
    }
    return !turns_.empty();
  }

  // Of its turns that have ended.
  double& LowestStability(const Fuzzer& fuzzer) {
    return lowest_stability_.try_emplace(fuzzer.Name(), 100).first->second;
  }

  void Count(Turn& turn) {
    const Fuzzer& fuzzer = turn.worker->fuzzer();
    Series& series = ledger_.SeriesOf(fuzzer.Name(), EngineName(fuzzer.engine));
    WorkerStats stats = turn.worker->Stats();
    stats.executions = std::max(stats.executions, turn.counted.executions);
    const double seconds = turn.worker->seconds();
    const uint64_t executions = stats.executions - turn.counted.executions;
    series.executions += executions;
    ledger_.executed[fuzzer.Name()] += executions;
    series.seconds += seconds - turn.counted_seconds;
    if (stats.coverage > series.coverage())
      series.points.push_back({series.seconds, stats.coverage});
    if (stats.stability)
      series.stability = std::min(*stats.stability, LowestStability(fuzzer));
    folder_.Spend(fuzzer, seconds - turn.counted_seconds,
                  stats.wasted - turn.counted.wasted);
    turn.counted = stats;
    turn.counted_seconds = seconds;
  }

  void Finish(Turn& turn) {
    Count(turn);
    double& lowest = LowestStability(turn.worker->fuzzer());
    lowest = std::min(lowest, turn.counted.stability.value_or(lowest));
    // A turn that a finding or a kill cut short is owed the rest.
    granted_[turn.fuzzer] -=
        std::max(turn.length - turn.worker->seconds(), 0.0);
    folder_.Collect(turn.worker->fuzzer(), turn.worker->folder());
    folder_.Spend(turn.worker->fuzzer(), 0, 0);  // Its causes are now known.
  }

  bool IsOver(Turn& turn) {
    constexpr double kPollSeconds = 0.2;
    Worker& worker = *turn.worker;
    if (worker.Ended(Now() + kPollSeconds / static_cast<double>(turns_.size())))
      return true;
    Count(turn);
    if (worker.fuzzer().engine == Engine::kAfl)
      folder_.CollectCrashes(worker.fuzzer(), worker.folder());
    const bool fuzzing = turn.counted.coverage > 0;
    // An engine learns what to pass over only as it starts.
    const bool stale =
        fuzzing && deadline_ - Now() > kShortestTurn &&
        worker.passed_over() != folder_.ToPassOver(worker.fuzzer());
    if (!stale && worker.seconds() < turn.length + (fuzzing ? 0 : kStartGrace))
      return false;
    worker.Stop();
    return true;
  }

  void Watch() {
    std::vector<std::string> running;
    turns_.remove_if([&](Turn& turn) {
      running.push_back(turn.worker->fuzzer().Name());
      if (!IsOver(turn)) return false;
      Finish(turn);
      restarts_.Note(*turn.worker, progress_);
      return true;
    });
    if (Now() > next_save_) {
      folder_.Save();
      next_save_ = Now() + kSaveInterval;
    }
    progress_.Show(Format("fuzzing, {} left: {}, {}; now {}",
                          FormatDuration(std::max(deadline_ - Now(), 0.0)),
                          Counted(ledger_.Executions(), "execution"),
                          Counted(ledger_.OpenFindings(), "finding"),
                          Join(running, ", ")));
  }

  const CampaignOptions& options_;
  Progress& progress_;
  double deadline_ = Now() + options_.seconds;
  CleanupScope cleanup_;
  CampaignFolder folder_;
  Ledger& ledger_ = folder_.ledger();
  std::vector<double> granted_;  // Seconds, by fuzzer.
  double turn_length_ = kShortestTurn;
  std::map<std::string, double> lowest_stability_;
  double next_save_ = 0;
  Restarts restarts_;
  std::list<Turn> turns_;
};

}  // namespace

CampaignResult RunCampaign(const CampaignOptions& options, Progress& progress) {
  return Campaign(options, progress).Run();
}

}  // namespace plumbline::harness
