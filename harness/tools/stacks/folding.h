// The sampling loop of docs/frames.md, which pauses nothing.
#ifndef HARNESS_TOOLS_STACKS_FOLDING_H_
#define HARNESS_TOOLS_STACKS_FOLDING_H_

#include "harness/tools/stacks/capture.h"

namespace plumbline::harness {

struct FoldedSamples {
  std::string text;
  uint64_t stacks = 0;  ///< One for each thread in each sample.
  uint64_t callers_only = 0;
  uint64_t dropped = 0;
  uint64_t system_calls = 0;
};

/// For so long, or until the process ends. With no `period`, it never rests.
FoldedSamples SampleProcess(pid_t pid, double seconds, double period = 0.001);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_FOLDING_H_
