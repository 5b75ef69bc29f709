#include "same_build.h"

#include <elf.h>

#include <algorithm>
#include <array>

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

FoundFile FindSameBuild(Memory& memory, const Mapping& mapping,
                        std::span<const std::string> paths) {
  std::array<uint8_t, 4096> page{};
  const bool has_page = memory.Read(mapping.start, page);
  for (const std::string& path : paths) {
    FoundFile found = {path, MappedFile::Open(path)};
    if (found.bytes().size() < page.size()) continue;
    if (has_page ? SameBuild(page, found.bytes())
                 : BaseName(path) == BaseName(mapping.path))
      return found;
  }
  return {};
}

}  // namespace plumbline::frames
