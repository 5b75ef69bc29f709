// Stops a real interpreter at every machine instruction of
// oracles/frames/steps.py, cold and then warm.
#ifndef HARNESS_PROBE_STEPPED_PROGRAM_H_
#define HARNESS_PROBE_STEPPED_PROGRAM_H_

#include <functional>

#include "harness/probe/python_memory.h"
#include "harness/runtime/runtimes.h"

namespace plumbline::harness {

/// A new one starts when the program's count, or a frame's place, code,
/// instruction, owner or link changes.
struct SteppedState {
  pid_t pid = 0;
  PythonMemory* memory = nullptr;
  std::string when;  ///< "step 8,820 of the cold run"
  /// The stacks that pass. If the links lead to one of them, it is the first.
  std::vector<oracle::frames::Stacks> truths;
  bool linked = false;  ///< Whether they do.
  /// Equal for states whose two newest frames differ only in their
  /// instructions. A slow walker is asked about one of each.
  std::string shape;
};

/// The child stands still during each `visit`. Throws InputError.
void StepThrough(const Python& python,
                 const std::function<void(const SteppedState&)>& visit);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_STEPPED_PROGRAM_H_
