// Builds oracles/unwind/program, and steps through it.
#ifndef HARNESS_CHECK_UNWIND_RECORDER_H_
#define HARNESS_CHECK_UNWIND_RECORDER_H_

#include "targets/unwind/suite.h"

namespace plumbline::harness {

/// Null if that compiler is not on PATH. Throws Unavailable where it cannot
/// step a program.
std::shared_ptr<targets::unwind::Recording> RecordNativeProgram(
    const std::string& compiler);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_UNWIND_RECORDER_H_
