// Checks an installed profiler against programs that report their own stacks.
#ifndef HARNESS_PROBE_DUMP_PROBE_H_
#define HARNESS_PROBE_DUMP_PROBE_H_

#include "harness/probe/dump/profiler.h"
#include "harness/report/report.h"

namespace plumbline::harness::dump {

/// `only` names the scenarios and constructs to run; none means all.
Report Probe(const Profiler& profiler, const std::vector<Python>& pythons,
             const std::vector<std::string>& only);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_PROBE_H_
