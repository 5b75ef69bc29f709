// The files that a process or a core has mapped, as they are on this machine.
#ifndef DECODERS_FRAMES_LINUX_MAPPED_FILE_H_
#define DECODERS_FRAMES_LINUX_MAPPED_FILE_H_

#include <memory>

#include "plumbline/frames_core.h"

namespace plumbline::frames {

/// A regular file, mapped for reading. Cores are large and mostly unread.
struct MappedFile {
  std::string path;  ///< Empty if there is none.
  std::span<const uint8_t> bytes;
  std::shared_ptr<void> mapping;
};

/// On failure, `errno` is set: EINVAL if it is no regular file.
MappedFile MapFile(const std::string& path);

/// The first of `paths` whose first page, which has the build id, is that at
/// the start of `mapping`. If `memory` lacks that page, the file's name has to
/// do.
MappedFile FindSameBuild(Memory& memory, const Mapping& mapping,
                         std::span<const std::string> paths);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_MAPPED_FILE_H_
