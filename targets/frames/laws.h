// What must hold of any sample.
#ifndef TARGETS_FRAMES_LAWS_H_
#define TARGETS_FRAMES_LAWS_H_

#include "targets/frames/judge.h"

namespace plumbline::targets::frames {

model::Stacks ToStacks(const Sample& sample);

/// Where nothing is known of the memory: limits, encodings and entry marks.
Verdict CheckWellFormed(const Sample& sample, const Limits& limits);

/// Samples `memory` through a recorder. The sample must be well formed, and its
/// snapshot, written and read back, must replay to the same in a new sampler.
Verdict CheckRecording(const std::function<Sampler()>& start,
                       const Runtime& runtime, const Limits& limits,
                       decoder::Memory& memory);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_LAWS_H_
