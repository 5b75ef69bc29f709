// What a subject needs to add rows to ci/bench. Register a Benchmark in
// harness/bench/<name>_bench.cc.
#ifndef HARNESS_BENCH_BENCH_H_
#define HARNESS_BENCH_BENCH_H_

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/registry.h"

namespace plumbline::bench {

/// What one batch of work cost. A batch should take 100 us or more, over many
/// different inputs, so that the branch predictor cannot learn them.
struct Cost {
  double seconds = 0;
  double units = 1;  ///< Lookups, frames or runs in the batch.
  double bytes = 0;  ///< Memory, for a row that has a memory goal.
};

struct Side {
  std::string name;
  std::function<Cost()> run_batch;
};

/// A figure that is not a ratio, such as system calls per sample.
struct Limit {
  std::string what;
  double value = 0;
  double most = 0;
};

struct Row {
  std::string work;
  std::string unit;  ///< Singular: "lookup".
  Side ours;
  Side peer;
  /// The least that the peer's time per unit over ours may be. A row that shows
  /// linear growth has the small input as its peer, and a goal below 1.
  double goal = 0;
  std::optional<double> memory_goal;  ///< The same, for bytes per unit.
  std::vector<Limit> limits;
};

/// Throw it when the two sides gave different answers.
class Mismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Measures a row there and then, so its sides may refer to local variables.
using Measure = std::function<void(const Row&)>;

struct Benchmark {
  std::string name;  ///< "pprof/merge"; ci/bench selects by prefix.
  /// What ci/bench installs first: "python-3.12", "go-1.26", or a conda-forge
  /// package as "py-spy-0.4".
  std::vector<std::string> needs;
  /// Loads its data, checks that both sides agree, and measures its rows.
  std::function<void(const Measure&)> run;
};

/// The folder in which ci/bench installed one of Benchmark::needs.
std::string Runtime(const std::string& need);

/// The `plumbline` command of this build.
std::string PlumblineCommand();

/// Builds oracles/inlining/go/ in `folder`, and gives its path. It needs
/// go-1.26.
std::string BuildRecorder(const std::string& folder, bool stripped = false);

/// The CPU time of this thread in `work`.
Cost Timed(double units, const std::function<void()>& work);

/// The wall time and peak resident memory of a whole process, which reads the
/// file `input`, and whose output is dropped. It must succeed, or if `fails`,
/// exit with 1 or 2.
Side Process(const std::string& name, const std::vector<std::string>& argv,
             const std::string& input = "/dev/null", bool fails = false);

/// A run of `plumbline`.
struct Job {
  std::vector<std::string> words;
  size_t input_size = 0;  ///< In bytes, once decompressed.
  bool fails = false;
};

/// The goals of every command: memory within 64 MiB plus 10 times the input,
/// and linear time. `job` is asked for the scales 1 and 10.
Row CommandRow(const std::string& work,
               const std::function<Job(size_t scale)>& job);

/// Runs a program that must succeed, and gives its standard output.
std::string OutputOf(const std::vector<std::string>& argv);

/// The CPU time, user and system, of a program that must succeed.
double CpuSecondsOf(const std::vector<std::string>& argv);

/// The bytes that this process has allocated and not freed.
double HeapInUse();

}  // namespace plumbline::bench

#endif  // HARNESS_BENCH_BENCH_H_
