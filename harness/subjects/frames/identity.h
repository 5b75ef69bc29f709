// Which of the kernel's threads runs each of CPython's, and its name.
#ifndef HARNESS_SUBJECTS_FRAMES_IDENTITY_H_
#define HARNESS_SUBJECTS_FRAMES_IDENTITY_H_

#include "harness/subjects/frames/details.h"
#include "plumbline/frames_core.h"

namespace plumbline::harness {

/// Sets each thread's `native_id`, `name` and `gone`.
void Identify(frames::Memory& memory, const frames::Layout& layout,
              std::span<const frames::Thread> threads,
              std::span<const frames::KernelThread> kernel, Details& details);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_IDENTITY_H_
