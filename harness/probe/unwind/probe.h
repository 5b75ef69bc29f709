// `probe --check unwind`: the suite of `conform --subject unwind`, put to a
// profiler that reads perf.data.
#ifndef HARNESS_PROBE_UNWIND_PROBE_H_
#define HARNESS_PROBE_UNWIND_PROBE_H_

#include "harness/conform/conform.h"

namespace plumbline::harness {

/// `known` may be null.
Conformance ProbeUnwinder(const std::string& profiler, double timeout,
                          const KnownFailures* known);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_UNWIND_PROBE_H_
