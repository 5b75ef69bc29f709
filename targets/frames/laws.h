// What must hold of any sample, and how one is compared with the truth.
#ifndef TARGETS_FRAMES_LAWS_H_
#define TARGETS_FRAMES_LAWS_H_

#include "oracles/frames/stacks.h"
#include "plumbline/frames.h"
#include "targets/engine/finding.h"
#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

namespace model = ::plumbline::oracle::frames;

/// A copy that outlives the walker.
model::Stacks ToStacks(const decoder::Sample& sample);

/// The same threads in any order, each with the same frames and fault.
Verdict CheckEqual(const model::Stacks& found, const model::Stacks& truth);

/// Where reads fail: a stack may stop early, but then it must say so.
Verdict CheckHonest(const model::Stacks& found, const model::Stacks& truth);

/// Where nothing is known of the memory: limits, encodings and entry marks.
Verdict CheckWellFormed(const decoder::Sample& sample,
                        const decoder::Limits& limits);

/// Samples `memory` through a recorder. The sample must be well formed, and its
/// snapshot, written and read back, must replay to the same.
Verdict CheckRecording(const Implementation& implementation,
                       const decoder::Layout& layout, uint64_t runtime,
                       const decoder::Options& options,
                       decoder::Memory& memory);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_LAWS_H_
