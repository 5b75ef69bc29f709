// Which of the kernel's threads runs each of CPython's, and its name.
#ifndef HARNESS_TOOLS_STACKS_IDENTITY_H_
#define HARNESS_TOOLS_STACKS_IDENTITY_H_

#include "harness/tools/stacks/details.h"
#include "plumbline/frames_core.h"

namespace plumbline::harness {

/// Sets each thread's `native_id`, `name` and `gone`.
void Identify(frames::Memory& memory, const frames::Layout& layout,
              std::span<const frames::Thread> threads,
              std::span<const frames::KernelThread> kernel, Details& details);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_IDENTITY_H_
