#include "targets/frames/recording.h"

namespace plumbline::targets::frames {

decoder::Snapshot ToSnapshot(const model::Heap& heap, int python,
                             bool free_threaded) {
  decoder::Snapshot snapshot;
  snapshot.runtime = {python, free_threaded, model::Heap::kRuntime};
  for (const auto& [address, bytes] : heap.objects()) {
    if (bytes.empty()) continue;
    snapshot.reads[{address, static_cast<uint32_t>(bytes.size())}] = {bytes};
  }
  return snapshot;
}

model::Heap ToHeap(const decoder::Snapshot& snapshot) {
  model::Heap heap;
  for (const auto& [range, values] : snapshot.reads) {
    heap.objects()[range.address] = values.front();
  }
  return heap;
}

Sampler StartOn(const decoder::Snapshot& snapshot,
                const Implementation& implementation, const Options& options) {
  const auto& [python, free_threaded, address] = snapshot.runtime;
  decoder::Replay memory(snapshot);
  return implementation.Start({python, free_threaded, address},
                              ReaderOf(memory), options);
}

Verdict CheckSnapshot(const decoder::Snapshot& snapshot,
                      const model::Stacks& truth,
                      const Implementation& implementation) {
  decoder::Replay memory(snapshot);
  const Sample sample = StartOn(snapshot, implementation)(ReaderOf(memory));
  if (Verdict finding = CheckWellFormed(sample, {})) return finding;
  return CheckEqual(ToStacks(sample), truth);
}

}  // namespace plumbline::targets::frames
