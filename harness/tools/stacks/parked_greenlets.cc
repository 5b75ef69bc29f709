#include "harness/tools/stacks/parked_greenlets.h"

#include "harness/tools/stacks/kept_pages.h"
#include "plumbline/frames_inspect.h"

namespace plumbline::harness {

GreenletLeaves ParkedGreenlets::LeavesNow() const {
  KeptPages pages(memory_);
  return frames::ParkedLeaves(pages, python_.layout, unread_);
}

bool ParkedGreenlets::Look(bool keep_faults) {
  const GreenletLeaves before = LeavesNow();
  if (before.empty()) return true;
  const auto walk = [&](frames::Walker& walker,
                        frames::Memory& memory) -> const frames::Sample& {
    return WalkParked(walker, memory, before);
  };
  Batch batch = {StackReading(python_, memory_, walk)};
  frames::Walker confirmer = python_.NewWalker();
  auto again = walk(confirmer, memory_).threads.begin();
  auto stack = batch.reading.sample().threads.begin();
  GreenletLeaves after = LeavesNow();
  for (const auto& [id, leaf] : before) {
    if (after[id] == leaf && SameStack(*stack, *again) &&
        (keep_faults || !stack->fault)) {
      batch.leaves[id] = leaf;
      roots_[id] = stack->root;
      unread_.erase(id);
    }
    ++stack, ++again;
  }
  const bool all = batch.leaves.size() == before.size();
  if (!batch.leaves.empty()) batches_.push_back(std::move(batch));
  return all;
}

std::vector<ParkedGreenlets::Batch> ParkedGreenlets::Finish(
    const frames::Sample& running) && {
  std::set<uint64_t> roots;
  for (const frames::Thread& thread : running.threads)
    roots.insert(thread.root);
  roots.erase(0);
  for (Batch& batch : batches_) {
    std::erase_if(batch.leaves, [&](const auto& each) {
      return roots.contains(roots_[each.first]);
    });
  }
  std::erase_if(batches_,
                [](const Batch& each) { return each.leaves.empty(); });
  return std::move(batches_);
}

}  // namespace plumbline::harness
