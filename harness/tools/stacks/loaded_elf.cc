#include "harness/tools/stacks/loaded_elf.h"

#include <elf.h>

#include <cstring>

namespace plumbline::harness {
namespace {

constexpr uint64_t kLargestElf = uint64_t{1} << 30;

template <typename T>
T ValueAt(frames::Memory& memory, uint64_t address) {
  T value{};
  return memory.Read(address,
                     {reinterpret_cast<uint8_t*>(&value), sizeof value})
             ? value
             : T{};
}

// The loader has moved these pointers along with the file.
void UndoRelocation(const Elf64_Phdr& dynamic, uint64_t bias,
                    std::string& file) {
  for (uint64_t at = dynamic.p_offset;
       at - dynamic.p_offset < dynamic.p_filesz &&
       at < file.size() - sizeof(Elf64_Dyn);
       at += sizeof(Elf64_Dyn)) {
    Elf64_Dyn entry;
    std::memcpy(&entry, &file[at], sizeof entry);
    if (entry.d_un.d_ptr >= bias) entry.d_un.d_ptr -= bias;
    std::memcpy(&file[at], &entry, sizeof entry);
  }
}

}  // namespace

bool StartsElf(frames::Memory& memory, uint64_t address) {
  return std::memcmp(ValueAt<Elf64_Ehdr>(memory, address).e_ident, ELFMAG,
                     SELFMAG) == 0;
}

std::string LoadedElf(frames::Memory& memory, uint64_t base) {
  constexpr uint64_t kPiece = 4096;
  auto header = ValueAt<Elf64_Ehdr>(memory, base);
  std::string file(sizeof header, 0);
  std::optional<uint64_t> bias;
  Elf64_Phdr dynamic{};
  for (uint64_t i = 0; i < std::min<uint64_t>(header.e_phnum, 64); ++i) {
    const auto segment = ValueAt<Elf64_Phdr>(
        memory, base + header.e_phoff + i * sizeof(Elf64_Phdr));
    if (segment.p_type == PT_DYNAMIC) dynamic = segment;
    if (segment.p_type != PT_LOAD ||
        std::max(segment.p_offset, segment.p_filesz) > kLargestElf)
      continue;
    if (!bias) bias = base - (segment.p_vaddr - segment.p_offset);
    file.resize(std::max(file.size(), segment.p_offset + segment.p_filesz));
    for (uint64_t done = 0; done < segment.p_filesz; done += kPiece) {
      std::ignore = memory.Read(
          *bias + segment.p_vaddr + done,
          {reinterpret_cast<uint8_t*>(&file[segment.p_offset + done]),
           std::min(kPiece, segment.p_filesz - done)});
    }
  }
  UndoRelocation(dynamic, bias.value_or(0), file);
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  std::memcpy(file.data(), &header, sizeof header);
  return file;
}

}  // namespace plumbline::harness
