// The checks `time` and `heap`. A program of several parts keeps a ledger of
// what each took, which is the truth of the very run that was profiled.
#ifndef HARNESS_PROBE_SAMPLED_SHARES_H_
#define HARNESS_PROBE_SAMPLED_SHARES_H_

#include "harness/probe/sampled/judge.h"

namespace plumbline::harness::sampled {

/// In seconds of CPU time: enough for a profiler that samples at 100 Hz.
inline constexpr double kLongestRun = 12;

/// With `only` those parts, unless there are none.
Program GenerateParts(const std::string& language, const std::string& check,
                      uint64_t seed, const std::vector<std::string>& only,
                      const std::vector<std::string_view>& omitted = {},
                      double seconds = kLongestRun);

struct ShareTerms {
  std::string of;               ///< "cpu", "wall" or "bytes".
  std::optional<int64_t> rate;  ///< Samples a second.
  std::optional<double> tolerance;
  pprof::Limits limits;
  std::string alone;  ///< The folder of a run with no profiler, if any.
};

Report JudgeShares(const Program& program, const std::string& folder,
                   const std::string& profile, const ShareTerms& terms);

/// What shows the bias with that id in the report. Empty if it has none such.
std::vector<Fact> BiasIn(const Program& program, const Report& report,
                         const std::string& id);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_SHARES_H_
