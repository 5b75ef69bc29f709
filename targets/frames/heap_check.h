// Walks generated heaps whose stacks are known, under every kind of trouble.
#ifndef TARGETS_FRAMES_HEAP_CHECK_H_
#define TARGETS_FRAMES_HEAP_CHECK_H_

#include <array>
#include <cstdint>

#include "oracles/choices.h"
#include "oracles/frames/heap.h"
#include "oracles/frames/process.h"
#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Memory, and the stacks that are in it.
struct KnownHeap {
  model::Heap heap;
  model::Stacks truth;
};

struct HeapCase {
  enum class Trouble : uint8_t {
    kDamage,        ///< Known damage, so the frames and the fault are known.
    kReuse,         ///< Between samples, `later` takes the same addresses.
    kChange,        ///< The same, in the middle of a sample.
    kFailingReads,  ///< Some reads fail.
    kLimits,        ///< The limits are too small.
    kScribbles,     ///< Fields are overwritten at random.
  };

  Trouble trouble = Trouble::kDamage;
  int python = 0;
  bool free_threaded = false;
  KnownHeap first;
  KnownHeap later;
  Options options;
  bool warm = false;      ///< The walker has seen `first` before the trouble.
  size_t first_read = 0;  ///< The read at which the trouble starts.
  size_t read_count = 1;  ///< How many fail.
};

inline constexpr std::array kTroubleNames = {
    "damage", "reuse", "change", "failing_reads", "limits", "scribbles"};

HeapCase GenerateHeapCase(oracle::Choices& choices);
Verdict CheckHeap(const HeapCase& input, const Implementation& implementation);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_HEAP_CHECK_H_
