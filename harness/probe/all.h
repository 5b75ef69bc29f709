// `probe --all`: every check of every installed profiler that has a driver.
#ifndef HARNESS_PROBE_ALL_H_
#define HARNESS_PROBE_ALL_H_

#include "harness/probe/sampled/recorder.h"
#include "harness/report/side_by_side.h"

namespace plumbline::harness {

/// Only the checks in `options.beside`, unless there are none.
SideBySide ProbeAll(const sampled::RecorderOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_ALL_H_
