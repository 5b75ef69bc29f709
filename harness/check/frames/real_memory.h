// Records whole pages of a real interpreter, parked and stepped.
#ifndef HARNESS_CHECK_FRAMES_REAL_MEMORY_H_
#define HARNESS_CHECK_FRAMES_REAL_MEMORY_H_

#include "harness/runtime/runtimes.h"
#include "targets/frames/checks.h"

namespace plumbline::harness {

/// Each scenario, and each shape of stepped state. Throws InputError.
std::vector<targets::frames::RealMemory> RecordPython(const Python& python);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_FRAMES_REAL_MEMORY_H_
