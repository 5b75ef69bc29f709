// Checks an installed profiler against programs that report their own stacks.
#ifndef HARNESS_PROBE_DUMP_PROBE_H_
#define HARNESS_PROBE_DUMP_PROBE_H_

#include "harness/probe/dump/profiler.h"
#include "harness/report/report.h"

namespace plumbline::harness::dump {

struct Checks {
  bool stacks = true;  ///< Of parked programs.
  bool steps = false;
  /// The scenarios and constructs to park; none means all.
  std::vector<std::string> only;
};

Report Probe(const Profiler& profiler, const std::vector<Python>& pythons,
             const Checks& checks);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_PROBE_H_
