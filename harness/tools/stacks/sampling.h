// Takes a sample with all its details, of a process or of a core. Threads are
// read one by one, each at a moment when it holds still.
#ifndef HARNESS_TOOLS_STACKS_SAMPLING_H_
#define HARNESS_TOOLS_STACKS_SAMPLING_H_

#include "harness/tools/stacks/reading.h"
#include "harness/tools/stacks/unwinder.h"

namespace plumbline::harness {

struct CaptureOptions {
  bool pause = true;  ///< A thread that will not hold still may be stopped.
  bool native = false;
  bool greenlets = false;
  BinaryOptions debug_search;
};

struct SampleSource {
  std::string name;  ///< For errors.
  bool live = false;
  Interpreter python;
  frames::Memory& memory;
  frames::Memory& paged;  ///< The same, for walks: it may fetch ahead.
  /// It may take as true what it is given.
  std::function<std::vector<frames::KernelThread>(
      std::span<const frames::KernelThread>)>
      threads;
  std::function<std::vector<frames::Region>()> heap;
  std::vector<frames::Mapping> mappings;
  Unwinder::FileOf file_of;
};

/// Throws InputError if there is no thread.
frames::Snapshot TakeSample(const SampleSource& source,
                            const CaptureOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_SAMPLING_H_
