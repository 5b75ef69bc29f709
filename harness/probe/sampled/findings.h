// Groups the faults of a profile, and says which of them fail it.
#ifndef HARNESS_PROBE_SAMPLED_FINDINGS_H_
#define HARNESS_PROBE_SAMPLED_FINDINGS_H_

#include "harness/probe/sampled/judge.h"
#include "harness/report/report.h"

namespace plumbline::harness::sampled {

enum class Accuracy : uint8_t {
  kUsual,
  kExact,    ///< One wrong sample fails it.
  kInexact,  ///< Its makers say that it can be wrong, so faults only warn.
};

/// In a group's id, for a fault that needs no particular construct.
inline constexpr const char* kAnyCall = "any_call";

/// The second part of a cause's id.
std::string ConstructOf(std::string_view id);

/// It has one row, which could not run if there are too few samples to say.
Report JudgeSamples(const Program& program, const Samples& samples,
                    Accuracy accuracy);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_FINDINGS_H_
