#include "mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace plumbline::frames {

std::unique_ptr<MappedFile> MappedFile::Open(const std::string& path) {
  // The target names these paths, and merely opening a device can act on it.
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return nullptr;
  if (!S_ISREG(status.st_mode)) {
    errno = EINVAL;
    return nullptr;
  }
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return nullptr;
  const auto size = static_cast<size_t>(status.st_size);
  void* start =
      size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  const int cause = errno;
  close(fd);
  errno = cause;
  if (start == MAP_FAILED) return nullptr;
  return std::make_unique<MappedFile>(
      std::span(static_cast<const uint8_t*>(start), size));
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) {
    munmap(const_cast<uint8_t*>(bytes_.data()), bytes_.size());
  }
}

}  // namespace plumbline::frames
