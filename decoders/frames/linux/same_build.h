// Tells the file that a process mapped from another of the same name.
#ifndef DECODERS_FRAMES_LINUX_SAME_BUILD_H_
#define DECODERS_FRAMES_LINUX_SAME_BUILD_H_

#include "mapped_file.h"
#include "plumbline/frames_core.h"

namespace plumbline::frames {

struct FoundFile {
  std::string path;
  std::unique_ptr<MappedFile> file;  ///< Null if none was found.

  [[nodiscard]] std::span<const uint8_t> bytes() const {
    return file ? file->bytes() : std::span<const uint8_t>();
  }
};

/// The first of `paths` whose first page, which has the build id, is that at
/// the start of `mapping`. If `memory` lacks that page, the file's name has to
/// do.
FoundFile FindSameBuild(Memory& memory, const Mapping& mapping,
                        std::span<const std::string> paths);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_SAME_BUILD_H_
