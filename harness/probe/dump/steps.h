// Has a profiler dump a Python that is stopped between two instructions.
#ifndef HARNESS_PROBE_DUMP_STEPS_H_
#define HARNESS_PROBE_DUMP_STEPS_H_

#include "harness/probe/dump/profiler.h"
#include "harness/report/progress.h"
#include "harness/report/report.h"

namespace plumbline::harness::dump {

/// Adds to `row`, which is that interpreter's, and to the report's findings.
/// Throws InputError if it cannot run.
void ProbeSteps(const Profiler& profiler, const Python& python, VersionRow& row,
                Report& report, Progress& progress);

/// Whether a cause with that id is one of ProbeSteps'.
bool IsOfSteps(const std::string& cause);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_STEPS_H_
