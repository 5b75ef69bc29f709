// What an executable or shared library says about the CPython inside it.
#include "locate.h"

#include <gelf.h>

#include <memory>
#include <string_view>

namespace plumbline::frames {
namespace {

std::string_view NameAt(Elf* elf, size_t table, size_t offset) {
  const char* name = elf_strptr(elf, table, offset);
  return name == nullptr ? "" : name;
}

// Returns the address that the file's first byte was linked for.
std::optional<uint64_t> ReadSegments(Elf* elf, ElfModule& module) {
  std::optional<uint64_t> base;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf, i, &segment) != nullptr; ++i) {
    if (segment.p_type != PT_LOAD) continue;
    if (!base) base = segment.p_vaddr - segment.p_offset;
    // Tools that edit a file's rpath add a writable segment with no bss.
    if ((segment.p_flags & PF_W) != 0 && segment.p_memsz > segment.p_filesz) {
      module.data_start = segment.p_vaddr - *base;
      module.data_offset = segment.p_offset;
      module.bss_start = module.data_start + segment.p_filesz;
      module.bss_end = module.data_start + segment.p_memsz;
    }
  }
  return base;
}

// Returns true if the table defines a function that every CPython has.
bool ReadSymbols(Elf* elf, Elf_Scn* section, size_t names, uint64_t base,
                 ElfModule& module) {
  bool is_python = false;
  Elf_Data* table = elf_getdata(section, nullptr);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(table, i, &symbol) != nullptr; ++i) {
    if (symbol.st_shndx == SHN_UNDEF) continue;
    const std::string_view name = NameAt(elf, names, symbol.st_name);
    if (name == "_PyRuntime") module.runtime = symbol.st_value - base;
    if (name == "Py_Version") module.version = symbol.st_value - base;
    if (name == "Py_GetVersion") is_python = true;
  }
  return is_python;
}

}  // namespace

std::optional<ElfModule> InspectModule(std::span<const uint8_t> file) {
  // libelf writes to an image only to convert another byte order.
  if (file.size() < EI_NIDENT || file[EI_CLASS] != ELFCLASS64 ||
      file[EI_DATA] != ELFDATA2LSB) {
    return std::nullopt;
  }
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> owner(
      elf_memory(reinterpret_cast<char*>(const_cast<uint8_t*>(file.data())),
                 file.size()),
      elf_end);
  Elf* elf = owner.get();
  ElfModule module;
  size_t section_names = 0;
  const std::optional<uint64_t> base = ReadSegments(elf, module);
  if (!base || elf_getshdrstrndx(elf, &section_names) != 0) return std::nullopt;

  bool is_python = false;
  Elf_Scn* section = nullptr;
  GElf_Shdr header;
  while ((section = elf_nextscn(elf, section)) != nullptr &&
         gelf_getshdr(section, &header) != nullptr) {
    if (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB) {
      is_python |= ReadSymbols(elf, section, header.sh_link, *base, module);
    } else if (!module.runtime &&
               NameAt(elf, section_names, header.sh_name) == ".PyRuntime") {
      // All that is left in a stripped program that exports nothing.
      module.runtime = header.sh_addr - *base;
    }
  }
  if (!is_python && !module.runtime) return std::nullopt;
  return module;
}

}  // namespace plumbline::frames
