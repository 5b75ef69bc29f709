// What must hold of any sample, and how one is compared with the truth.
#ifndef PLUMBLINE_TARGETS_FRAMES_LAWS_H_
#define PLUMBLINE_TARGETS_FRAMES_LAWS_H_

#include <optional>
#include <string>

#include "oracles/frames/stacks.h"
#include "plumbline/frames.h"
#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

namespace model = ::plumbline::oracle::frames;

/// Why a check fails, or nothing if it passes.
using Problem = std::optional<std::string>;

/// A copy that outlives the walker.
model::Stacks ToStacks(const decoder::Sample& sample);

/// The same threads in any order, each with the same frames and fault.
Problem CheckEqual(const model::Stacks& found, const model::Stacks& truth);

/// Where reads fail: a stack may stop early, but then it must say so.
Problem CheckHonest(const model::Stacks& found, const model::Stacks& truth);

/// Where nothing is known of the memory: limits, encodings and entry marks.
Problem CheckWellFormed(const decoder::Sample& sample,
                        const decoder::Limits& limits);

/// Samples `memory` through a recorder. The sample must be well formed, and its
/// snapshot, written and read back, must replay to the same.
Problem CheckRecording(const Implementation& implementation,
                       const decoder::Layout& layout, uint64_t runtime,
                       const decoder::Options& options,
                       decoder::Memory& memory);

}  // namespace plumbline::targets::frames

#endif  // PLUMBLINE_TARGETS_FRAMES_LAWS_H_
