// Takes one sample of a process, a core or a snapshot file. Each gives a
// snapshot, and results come only from replaying one, so what `--record` saves
// cannot differ from what is printed. Failures throw InputError.
#ifndef HARNESS_SUBJECTS_FRAMES_CAPTURE_H_
#define HARNESS_SUBJECTS_FRAMES_CAPTURE_H_

#include <sys/types.h>

#include <string>
#include <vector>

#include "plumbline/frames.h"
#include "plumbline/frames_snapshot.h"

namespace plumbline::harness {

/// Tries again while a stack is not whole, and keeps the best attempt.
frames::Snapshot CaptureProcess(pid_t pid, bool pause);

/// `binaries` say where the executable or libpython has moved to.
frames::Snapshot CaptureCore(const std::string& path,
                             const std::vector<std::string>& binaries);

frames::Snapshot LoadSnapshot(const std::string& path);

/// Throws if the build is not supported.
frames::Layout RequireLayout(frames::Memory& memory,
                             const frames::Runtime& runtime);

/// The stacks in a snapshot.
class Replayed {
 public:
  explicit Replayed(const frames::Snapshot& snapshot);

  [[nodiscard]] const frames::Sample& sample() const { return sample_; }

 private:
  frames::Replay memory_;
  frames::Walker walker_;
  const frames::Sample& sample_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_CAPTURE_H_
