#include "harness/symbolize/machine_code.h"

#include <algorithm>

namespace plumbline::harness {
namespace {

constexpr uint64_t kPage = 4096;

}  // namespace

MachineCode::MachineCode(Elf* elf, const GElf_Ehdr& header)
    : movable_(header.e_type == ET_DYN) {
  GElf_Phdr segment;
  uint64_t end = 0;
  for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    if (segment.p_type != PT_LOAD) continue;
    // A debug file has lost its segments' offsets. A linker gives each the
    // first that is free and in step with its address.
    const uint64_t laid_at =
        end + (segment.p_vaddr - end) % std::max(segment.p_align, kPage);
    end = laid_at + segment.p_memsz;
    if (segment.p_filesz < segment.p_memsz) segment.p_offset = laid_at;
    if ((segment.p_flags & PF_X) != 0) segments_.push_back(segment);
  }
}

std::optional<uint64_t> MachineCode::LinkedAddress(
    uint64_t address, const pprof::MappedFile& mapping) const {
  // A mapping with no bounds says nothing of where the file was loaded.
  const bool bounded = mapping.limit != 0;
  for (const GElf_Phdr& segment : segments_) {
    if ((!movable_ || !bounded) && address - segment.p_vaddr < segment.p_memsz)
      return address;
  }
  for (const GElf_Phdr& segment : segments_) {
    const uint64_t linked = address - mapping.start + mapping.offset -
                            segment.p_offset + segment.p_vaddr;
    if (bounded && linked - segment.p_vaddr < segment.p_memsz) return linked;
  }
  return std::nullopt;
}

std::vector<pprof::MappedFile> MachineCode::MappingsAsLinked(
    const std::string& file, const std::string& build_id) const {
  std::vector<pprof::MappedFile> mappings;
  mappings.reserve(segments_.size());
  for (const GElf_Phdr& segment : segments_) {
    const uint64_t before = segment.p_vaddr % kPage;
    mappings.push_back(
        {segment.p_vaddr - before,
         (segment.p_vaddr + segment.p_memsz + kPage - 1) / kPage * kPage,
         segment.p_offset - before, file, build_id});
  }
  return mappings;
}

bool MachineCode::HasCodeLike(const pprof::MappedFile& mapping) const {
  const uint64_t size = mapping.limit - mapping.start;
  for (const GElf_Phdr& segment : segments_) {
    for (const uint64_t page : {4096, 16384, 65536}) {
      const uint64_t end = segment.p_vaddr + segment.p_memsz + page - 1;
      if ((end / page - segment.p_vaddr / page) * page == size) return true;
      // pprof may stretch it back to the start of the file.
      if (mapping.offset == 0 &&
          (end - segment.p_vaddr + segment.p_offset) / page * page == size)
        return true;
    }
  }
  return false;
}

}  // namespace plumbline::harness
