#include "mapped_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "locate.h"

namespace plumbline::frames {
namespace {

// Compares first pages, but for the ELF header's fields that locate the
// sections, which `strip` rewrites.
bool SameBuild(std::span<const uint8_t> page, std::span<const uint8_t> file) {
  const auto same = [&](size_t from, size_t to) {
    return std::equal(page.data() + from, page.data() + to, file.data() + from);
  };
  return same(0, offsetof(Elf64_Ehdr, e_shoff)) &&
         same(offsetof(Elf64_Ehdr, e_flags),
              offsetof(Elf64_Ehdr, e_shentsize)) &&
         same(sizeof(Elf64_Ehdr), page.size());
}

}  // namespace

MappedFile MapFile(const std::string& path) {
  // The target names these paths, and merely opening a device can act on it.
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0) return {};
  if (!S_ISREG(status.st_mode)) {
    errno = EINVAL;
    return {};
  }
  const int fd = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) return {};
  const auto size = static_cast<size_t>(status.st_size);
  void* start =
      size == 0 ? nullptr : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  const int cause = errno;
  close(fd);
  errno = cause;
  if (start == MAP_FAILED) return {};
  return {path,
          {static_cast<const uint8_t*>(start), size},
          {start, [size](void* at) { munmap(at, size); }}};
}

MappedFile FindSameBuild(Memory& memory, const Mapping& mapping,
                         std::span<const std::string> paths) {
  std::array<uint8_t, 4096> page{};
  const bool has_page = memory.Read(mapping.start, page);
  for (const std::string& path : paths) {
    MappedFile found = MapFile(path);
    if (found.bytes.size() < page.size()) continue;
    if (has_page ? SameBuild(page, found.bytes)
                 : BaseName(path) == BaseName(mapping.path))
      return found;
  }
  return {};
}

}  // namespace plumbline::frames
