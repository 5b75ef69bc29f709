#include "targets/frames/recording.h"

#include "support/error.h"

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
                const Implementation& implementation) {
  const decoder::Runtime& runtime = snapshot.runtime;
  decoder::Replay memory(snapshot);
  std::string why_not;
  std::optional<decoder::Layout> layout = LayoutOf(memory, runtime, why_not);
  // Generated heaps publish no offsets.
  const auto* known =
      decoder::FindLayout(runtime.python, runtime.free_threaded);
  if (known != nullptr && !IdentifyRuntime(memory, runtime.address)) {
    layout = *known;
  }
  if (!layout) throw InputError(why_not);
  return implementation.start(*layout, runtime.address, {});
}

Verdict CheckSnapshot(const decoder::Snapshot& snapshot,
                      const model::Stacks& truth,
                      const Implementation& implementation) {
  decoder::Replay memory(snapshot);
  const Sampler sampler = StartOn(snapshot, implementation);
  const decoder::Sample sample = sampler(memory);
  if (Verdict finding = CheckWellFormed(sample, {})) return finding;
  return CheckEqual(ToStacks(sample), truth);
}

}  // namespace plumbline::targets::frames
