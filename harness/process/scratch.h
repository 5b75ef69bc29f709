#ifndef HARNESS_PROCESS_SCRATCH_H_
#define HARNESS_PROCESS_SCRATCH_H_

#include <string>
#include <string_view>

#include "harness/process/interrupt.h"

namespace plumbline::harness {

/// A new folder under $TMPDIR, removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Writes a file in the folder, and returns its path.
  std::string Write(const std::string& name, std::string_view contents) const;

  /// Leaves the folder in place, because it holds something for the user.
  void Keep() { kept_ = true; }

 private:
  CleanupScope cleanup_;
  std::string path_;
  bool kept_ = false;
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_SCRATCH_H_
