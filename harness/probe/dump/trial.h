// One run of a profiler on one parked program, and the faults that it shows.
#ifndef HARNESS_PROBE_DUMP_TRIAL_H_
#define HARNESS_PROBE_DUMP_TRIAL_H_

#include "harness/probe/dump/compare.h"
#include "harness/probe/dump/profiler.h"
#include "harness/probe/parked_program.h"

namespace plumbline::harness::dump {

struct Trial {
  std::vector<Frames> truths;  ///< Of the parked threads.
  Dump dump;
  std::vector<Finding> findings;
  std::vector<targets::Fact> reproducer;  ///< If it ran by itself.

  /// What CPython and the profiler said.
  [[nodiscard]] std::vector<targets::Fact> Facts(const Finding& finding) const;
};

// These throw InputError if the program does not park.
Trial TryInRunner(const Scenario& scenario, const Python& python,
                  const Profiler& profiler);
/// As a program that needs nothing of ours. A fault is reported only once this
/// very program has shown it.
Trial TryByItself(const Scenario& scenario, const Python& python,
                  const Profiler& profiler);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_TRIAL_H_
