// Takes one sample of a process, a core or a snapshot file. Each gives a
// snapshot, and results come only from replaying one, so what `--record` saves
// cannot differ from what is printed. Failures throw InputError.
#ifndef HARNESS_TOOLS_STACKS_CAPTURE_H_
#define HARNESS_TOOLS_STACKS_CAPTURE_H_

#include <sys/types.h>

#include <string>
#include <vector>

#include "harness/tools/stacks/sampling.h"
#include "plumbline/frames_linux.h"
#include "plumbline/frames_snapshot.h"
#include "support/error.h"

namespace plumbline::harness {

/// It is Unavailable if this machine does not let us read or pause the process.
[[noreturn]] void Throw(const frames::ReaderError& error,
                        std::string_view advice = "");

frames::Snapshot CaptureProcess(pid_t pid, const CaptureOptions& options = {});

/// `binaries` say where the executable or libpython has moved to.
frames::Snapshot CaptureCore(const std::string& path,
                             const std::vector<std::string>& binaries,
                             const CaptureOptions& options = {});

frames::Snapshot LoadSnapshot(const std::string& path);

/// Replays the snapshot. Returns whether nothing is missing and all is merged.
bool PrintSample(const frames::Snapshot& snapshot, const Details& details,
                 bool as_json);

struct FoldedSamples {
  std::string text;
  uint64_t stacks = 0;  ///< One for each thread in each sample.
  uint64_t callers_only = 0;
  uint64_t dropped = 0;
  uint64_t system_calls = 0;
};

/// The sampling loop of docs/frames.md, for so long or until the process ends.
FoldedSamples SampleProcess(pid_t pid, double seconds, double period = 0.001);

frames::Runtime RequireRuntime(frames::LiveProcess& process);

/// Throws if the build is not supported.
frames::Walker WalkerFor(frames::Memory& memory,
                         const frames::Runtime& runtime);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_CAPTURE_H_
