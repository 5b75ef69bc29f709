#include <elf.h>

#include <cstring>

#include "oracles/pclntab/generator.h"

namespace plumbline::oracle::pclntab {

std::vector<uint8_t> WithSections(std::span<const uint8_t> file) {
  std::vector<uint8_t> out(file.begin(), file.end());
  const Model model(file);
  if (model.entries().empty()) return out;
  Elf64_Ehdr header;
  std::memcpy(&header, file.data(), sizeof header);

  // C may come before Go's code, but the file's own headers are not code.
  uint64_t text = model.entries().front();
  uint64_t text_offset = 0;
  for (size_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment;
    std::memcpy(&segment, &file[header.e_phoff + i * sizeof segment],
                sizeof segment);
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    if (segment.p_offset != 0 || segment.p_filesz == 0) text = segment.p_vaddr;
    text_offset = segment.p_offset + text - segment.p_vaddr;
  }
  constexpr char kSectionNames[] = "\0.text\0.gopclntab\0.noptrdata\0.shstrtab";
  const auto [table, table_address, data, data_address] = model.landmarks();
  const auto offset = [&](std::span<const uint8_t> part) -> uint64_t {
    return part.data() - file.data();
  };
  // A generated file has no instructions.
  const uint64_t text_size = model.entries().back() - text;
  const Elf64_Word text_type =
      text_offset + text_size <= file.size() ? SHT_PROGBITS : SHT_NOBITS;
  const Elf64_Shdr sections[] = {
      {},
      {1, text_type, SHF_ALLOC | SHF_EXECINSTR, text, text_offset, text_size},
      {7, SHT_PROGBITS, SHF_ALLOC, table_address, offset(table), table.size()},
      {18, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, data_address, offset(data),
       data.size()},
      {29, SHT_STRTAB, 0, 0, file.size(), sizeof kSectionNames}};
  out.insert(out.end(), std::begin(kSectionNames), std::end(kSectionNames));
  header.e_shoff = (out.size() + 7) / 8 * 8;
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = std::size(sections);
  header.e_shstrndx = std::size(sections) - 1;
  out.resize(header.e_shoff + sizeof sections);
  std::memcpy(&out[header.e_shoff], sections, sizeof sections);
  std::memcpy(out.data(), &header, sizeof header);
  return out;
}

}  // namespace plumbline::oracle::pclntab
