// Checks an installed profiler against programs that report their own stacks.
#ifndef HARNESS_PROBE_PROBE_H_
#define HARNESS_PROBE_PROBE_H_

#include <string>
#include <vector>

#include "harness/probe/profiler.h"
#include "harness/report/report.h"
#include "harness/runtime/pythons.h"

namespace plumbline::harness {

/// `only` names the scenarios and constructs to run; none means all.
Report Probe(const Profiler& profiler, const std::vector<Python>& pythons,
             const std::vector<std::string>& only);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_PROBE_H_
