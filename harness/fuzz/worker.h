// One running engine process. The engines' differences end here.
#ifndef HARNESS_FUZZ_WORKER_H_
#define HARNESS_FUZZ_WORKER_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <cstdint>
#include <string_view>
#include "harness/fuzz/fuzzer.h"
#include "harness/process/subprocess.h"
#include "harness/report/progress.h"

namespace plumbline::harness {

struct WorkerStats {
  uint64_t executions = 0;
  uint64_t coverage = 0;  ///< Edges, as that engine counts them.
  /// The percentage of edges that repeat for one input. Only AFL++ measures it.
  std::optional<double> stability;
  /// About how many seconds went to dying and starting again.
  double wasted = 0;
};

/// Of an engine that has run for `seconds`, and perhaps `died` of an input.
WorkerStats ReadLibFuzzerStats(std::string_view log, double seconds, bool died);
WorkerStats ReadAflStats(std::string_view log, std::string_view fuzzer_stats,
                         std::string_view plot_data, double seconds);

struct WorkerPlan {
  std::string corpus;  ///< Read; libFuzzer also adds to it.
  /// Its own folder. Workers of one fuzzer have theirs side by side, which is
  /// how AFL++ instances find each other.
  std::string folder;
  std::optional<uint64_t> seed;
  bool stop_at_crash = false;  ///< libFuzzer always does.
  PassedOver passed_over;
};

/// What an engine left in its folder, even if it was killed.
struct WorkerFiles {
  std::vector<std::string> discoveries;  ///< Not yet in the corpus.
  std::vector<std::string> crashes;
  /// Slow, large or killed: findings only if they fail again.
  std::vector<std::string> suspects;
  PassedOver passed_over;
};
WorkerFiles ListWorkerFiles(const std::string& folder);

class Worker {
 public:
  Worker(Fuzzer fuzzer, WorkerPlan plan);
  ~Worker();

  [[nodiscard]] const Fuzzer& fuzzer() const { return fuzzer_; }
  [[nodiscard]] const std::string& folder() const { return plan_.folder; }
  [[nodiscard]] const PassedOver& passed_over() const {
    return plan_.passed_over;
  }
  [[nodiscard]] double seconds() const {
    return ended_.value_or(Now()) - started_;
  }
  [[nodiscard]] WorkerStats Stats() const;

  /// Whether it ended with no finding, as when it is killed or cannot start.
  [[nodiscard]] bool killed() const { return !last_words_.empty(); }
  [[nodiscard]] const std::string& last_words() const { return last_words_; }

  /// Whether it has ended by `deadline`.
  bool Ended(double deadline);

  /// Asks it to save its work and end, and waits.
  void Stop();

 private:
  Fuzzer fuzzer_;
  WorkerPlan plan_;
  double started_ = Now();
  std::optional<double> ended_;
  std::string last_words_;
  bool died_ = false;
  std::optional<Subprocess> process_;
};

class Restarts {
 public:
  /// Call it for each ended worker; the caller restarts a killed one. Throws
  /// InputError if its fuzzer is killed time after time.
  void Note(const Worker& worker, Progress& progress);

 private:
  std::map<std::string, int> kills_in_a_row_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_WORKER_H_
