// One running engine process. The engines' differences end here.
#ifndef HARNESS_FUZZ_WORKER_H_
#define HARNESS_FUZZ_WORKER_H_

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/fuzz/fuzzer.h"
#include "harness/process/subprocess.h"

namespace plumbline::harness {

struct WorkerPlan {
  std::string corpus;  ///< Read; libFuzzer also adds to it.
  /// Its own folder. Workers of one fuzzer have theirs side by side, which is
  /// how AFL++ instances find each other.
  std::string folder;
  std::optional<uint64_t> seed;
  bool stop_at_crash = false;  ///< libFuzzer always does.
};

struct WorkerStats {
  uint64_t executions = 0;
  uint64_t coverage = 0;  ///< Edges, as that engine counts them.
};

/// What an engine left in its folder, even if it was killed.
struct WorkerFiles {
  std::vector<std::string>
      discoveries;  ///< Inputs that are not yet in the corpus.
  std::vector<std::string> crashes;
  std::vector<std::string> slow;  ///< Findings only if they are slow again.
};
WorkerFiles ListWorkerFiles(const std::string& folder);

class Worker {
 public:
  Worker(Fuzzer fuzzer, WorkerPlan plan);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] const Fuzzer& fuzzer() const { return fuzzer_; }
  [[nodiscard]] const std::string& folder() const { return plan_.folder; }
  [[nodiscard]] double seconds() const {
    return ended_.value_or(Now()) - started_;
  }
  [[nodiscard]] WorkerStats Stats() const;

  /// Whether it has ended by `deadline`. Throws InputError if it ended unasked
  /// with no finding, as when the engine cannot start.
  bool Ended(double deadline);

  /// Asks it to save its work and end, and waits.
  void Stop();

 private:
  Fuzzer fuzzer_;
  WorkerPlan plan_;
  double started_ = Now();
  std::optional<double> ended_;
  std::unique_ptr<Subprocess> process_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_WORKER_H_
