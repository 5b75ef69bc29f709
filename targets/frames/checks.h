// Each kind of input, and its check.
#ifndef TARGETS_FRAMES_CHECKS_H_
#define TARGETS_FRAMES_CHECKS_H_

#include <array>

#include "oracles/frames/core_file.h"
#include "oracles/frames/heap.h"
#include "plumbline/frames_snapshot.h"
#include "support/text.h"
#include "targets/engine/laws.h"
#include "targets/frames/judge.h"
#include "targets/frames/ours.h"

namespace plumbline::targets::frames {

model::Stacks ToStacks(const Sample& sample);

/// Where nothing is known of the memory: limits, encodings and entry marks.
Verdict CheckWellFormed(const Sample& sample, const Limits& limits);

/// It must be the same when it is written and read again.
Verdict CheckReadsBack(const decoder::Snapshot& snapshot);

/// Samples `memory` through a recorder. The sample must be well formed, and its
/// snapshot, written and read back, must replay to the same in a new sampler.
Verdict CheckRecording(const std::function<Sampler()>& start,
                       const Runtime& runtime, const Limits& limits,
                       Memory& memory);

/// Memory, and the stacks that are in it.
struct KnownHeap {
  model::Heap heap;
  model::Stacks truth;
};

/// A generated heap, to walk under some kind of trouble.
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
  Runtime runtime;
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
Verdict CheckInput(const HeapCase& input, const Bugs& bugs, Laws laws = {});

/// A Python stack, to merge with the native stack that would run it.
struct MergeCase {
  decoder::Snapshot memory;  ///< Its first thread is the one to merge.
  std::vector<std::string> native;
  MixedStack truth;
  /// If set, the leaf frame claims this evaluation in place of its own.
  std::optional<uint32_t> forged_evaluation;
};

MergeCase GenerateMergeCase(oracle::Choices& choices);
Verdict CheckInput(const MergeCase& input, const Bugs& bugs, Laws laws = {});

/// A snapshot that must replay to `truth`.
struct Recording {
  decoder::Snapshot memory;
  model::Stacks truth;
};
Verdict CheckInput(const Recording& input, const Bugs& bugs, Laws laws = {});

/// Whole pages of a real interpreter, at one moment.
struct RealMemory {
  Runtime runtime;
  std::map<uint64_t, std::shared_ptr<const Bytes>> pages;  ///< By address.
  /// A parked program has one. Of a stepped one's, any passes.
  std::vector<model::Stacks> truths;
  size_t steps = 0;      ///< If it was stepped, the states that it stands for.
  bool extreme = false;  ///< No real program is like it.
  bool subinterpreters = false;
  std::vector<std::string> notes;  ///< What its stacks do not show.
};
Verdict CheckInput(const RealMemory& input, const Bugs& bugs, Laws laws = {});

/// Any bytes are refused with a reason, or replay as the format says and give
/// a well-formed sample.
struct SnapshotBytes {
  Bytes bytes;
};
Verdict CheckInput(const SnapshotBytes& input, const Bugs& bugs,
                   Laws laws = {});

// No bug is planted in the reader of cores.

/// The reader finds the mappings and the bytes that the core was made from.
Verdict CheckInput(const model::CoreFile& core, const Bugs&, Laws laws = {});

/// Any bytes are refused with a reason, or give the same memory whether it is
/// read at once or byte by byte.
struct CoreBytes {
  Bytes bytes;
};
Verdict CheckInput(const CoreBytes& input, const Bugs&, Laws laws = {});

Runtime RuntimeOf(const model::Process& process);

/// Each object becomes a range.
decoder::Snapshot ToSnapshot(model::Heap heap, const Runtime& runtime);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_CHECKS_H_
