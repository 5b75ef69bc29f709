// Reads what an engine says of its own progress.
#ifndef HARNESS_FUZZ_ENGINE_STATS_H_
#define HARNESS_FUZZ_ENGINE_STATS_H_

#include <cstdint>
#include <optional>
#include <string_view>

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

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_ENGINE_STATS_H_
