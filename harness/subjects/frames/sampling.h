// One attempt at a sample with all its details, of a process or of a core.
#ifndef HARNESS_SUBJECTS_FRAMES_SAMPLING_H_
#define HARNESS_SUBJECTS_FRAMES_SAMPLING_H_

#include "harness/subjects/frames/unwinder.h"
#include "plumbline/frames_snapshot.h"

namespace plumbline::harness {

struct CaptureOptions {
  bool pause = true;
  bool native = false;
  bool greenlets = false;
  BinaryOptions debug_search;
};

class Attempt {
 public:
  /// Reads what must not change meanwhile. `layout_reads` has what LayoutOf
  /// read, which a replay needs as well. `unrecorded` is the same memory.
  Attempt(frames::Recorder layout_reads, frames::Memory& unrecorded,
          const frames::Layout& layout, uint64_t runtime,
          std::vector<frames::KernelThread> threads,
          const CaptureOptions& options);

  struct Result {
    frames::Snapshot snapshot;
    size_t faults = SIZE_MAX;
    size_t threads = 0;
  };
  /// Does the slow part, for which the process need not wait. `named` are its
  /// threads with their names, if those are known.
  Result Finish(frames::Memory& memory,
                std::span<const frames::KernelThread> named,
                Unwinder* unwinder) &&;

 private:
  void FindGreenlets(frames::Memory& unrecorded, uint64_t runtime);
  void Identify(frames::Memory& memory,
                std::span<const frames::KernelThread> named);

  frames::Recorder recorder_;
  const frames::Layout& layout_;
  std::map<int32_t, frames::KernelThread> kernel_;
  bool pause_;
  frames::Walker walker_;
  const frames::Sample& sample_;
  Details details_;
  size_t faults_ = 0;
  std::map<int32_t, StackCopy> stacks_;
  std::map<uint64_t, std::vector<uint64_t>>
      evaluations_;  // By `Thread::state`.
};

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_SAMPLING_H_
