// What must hold of any sample, and how one is compared with the truth.
#ifndef TARGETS_FRAMES_LAWS_H_
#define TARGETS_FRAMES_LAWS_H_

#include "targets/engine/finding.h"
#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

model::Stacks ToStacks(const Sample& sample);

/// The same threads in any order, each with the same frames and fault.
Verdict CheckEqual(const model::Stacks& found, const model::Stacks& truth);

/// Where reads fail: a stack may stop early, but then it must say so.
Verdict CheckHonest(const model::Stacks& found, const model::Stacks& truth);

/// Where nothing is known of the memory: limits, encodings and entry marks.
Verdict CheckWellFormed(const Sample& sample, const Limits& limits);

/// Samples `memory` through a recorder. The sample must be well formed, and its
/// snapshot, written and read back, must replay to the same in a new sampler.
Verdict CheckRecording(const std::function<Sampler()>& start,
                       const Runtime& runtime, const Limits& limits,
                       decoder::Memory& memory);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_LAWS_H_
