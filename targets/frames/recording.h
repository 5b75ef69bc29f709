// Snapshots as the input of a check.
#ifndef TARGETS_FRAMES_RECORDING_H_
#define TARGETS_FRAMES_RECORDING_H_

#include "oracles/frames/heap.h"
#include "plumbline/frames_snapshot.h"
#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Each object becomes a range.
decoder::Snapshot ToSnapshot(const model::Heap& heap, int python,
                             bool free_threaded);
model::Heap ToHeap(const decoder::Snapshot& snapshot);

/// A sampler for that snapshot. Throws InputError if its build is refused.
Sampler StartOn(const decoder::Snapshot& snapshot,
                const Implementation& implementation,
                const Options& options = {});

/// The snapshot replays to `truth`.
Verdict CheckSnapshot(const decoder::Snapshot& snapshot,
                      const model::Stacks& truth,
                      const Implementation& implementation);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_RECORDING_H_
