// Has a real profiler record our programs.
#ifndef HARNESS_PROBE_SAMPLED_RECORDER_H_
#define HARNESS_PROBE_SAMPLED_RECORDER_H_

#include "harness/probe/sampled/judge.h"

namespace plumbline::harness::sampled {

struct RecorderOptions {
  std::string profiler;  ///< A name, or a path that ends in one.
  std::string mode;
  std::string language;  ///< If set, the driver must be for it.
  std::string python;    ///< A path, or empty.
  uint64_t seed = 1;
  std::vector<std::string> constructs;
  double timeout = 0;
  std::optional<double> tolerance;  ///< In place of the driver's.
  pprof::Limits limits;
  std::string check = "stacks";
  std::vector<std::string> beside;  ///< The command's other checks.
};

/// A failure stands only if a program from another seed shows it again.
Report ProbeSampler(const RecorderOptions& options);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_RECORDER_H_
