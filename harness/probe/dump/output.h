// Reads the stacks that a profiler prints of a parked Python.
#ifndef HARNESS_PROBE_DUMP_OUTPUT_H_
#define HARNESS_PROBE_DUMP_OUTPUT_H_

#include <string_view>

#include "oracles/frames/stacks.h"

namespace plumbline::harness::dump {

using oracle::frames::Place;

/// One thread's frames, leaf first.
using Frames = std::vector<Place>;

inline constexpr const char* kNativeFile = "<native code>";

/// Of native frames, only those of the two C functions that call back into
/// Python for `--native` are kept. Nothing unless `function` is one of them.
std::optional<Place> HelperFrame(std::string_view function);

/// Each distinct stack that has a frame, `function (file:line)` or
/// `file:function:line`. Other parts, such as a thread's label, are passed
/// over.
std::vector<Frames> ReadCollapsed(std::string_view text);

/// `plumbline stacks --json`, or collapsed stacks. Throws InputError if
/// neither.
std::vector<Frames> ReadOutput(std::string_view output);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_OUTPUT_H_
