#include <elf.h>

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "oracles/pclntab/generator.h"

namespace plumbline::oracle::pclntab {
namespace {

constexpr uint64_t kMostCode = 16 << 20;
constexpr uint64_t kModuleSize = 0x250;  // In Go 1.26.
constexpr uint64_t kWritable = SHF_ALLOC | SHF_WRITE;

// The parts of a file in which the model has found a table.
struct Elf {
  explicit Elf(std::span<const uint8_t> bytes)
      : file(bytes), model(bytes), at(model.landmarks()) {
    if (model.entries().empty()) return;
    header = Get<Elf64_Ehdr>(0);
    text = model.entries().front();
    for (size_t i = 0; i < header.e_phnum; ++i) {
      const auto& each = segments.emplace_back(
          Get<Elf64_Phdr>(header.e_phoff + i * sizeof(Elf64_Phdr)));
      // C may come before Go's code, but the file's own headers are not code.
      if (IsCode(each) && (each.p_offset != 0 || each.p_filesz == 0))
        text = each.p_vaddr;
    }
  }

  template <typename T>
  [[nodiscard]] T Get(uint64_t offset) const {
    T value{};
    if (offset <= file.size() && sizeof value <= file.size() - offset)
      std::memcpy(&value, &file[offset], sizeof value);
    return value;
  }
  [[nodiscard]] uint64_t OffsetOf(std::span<const uint8_t> part) const {
    return part.empty() ? 0 : part.data() - file.data();
  }
  [[nodiscard]] uint64_t code_size() const {
    return model.entries().back() - text;
  }
  static bool IsCode(const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0;
  }
  [[nodiscard]] Build build() const {
    const std::string_view all(reinterpret_cast<const char*>(file.data()),
                               file.size());
    return {at.release,
            header.e_machine == EM_AARCH64,
            header.e_type == ET_DYN,
            Get<uint64_t>(OffsetOf(at.data)) == 0,
            text != model.entries().front(),
            all.substr(0, OffsetOf(at.table)).find("\177ELF\2\1\1", 1) !=
                std::string_view::npos};
  }

  std::span<const uint8_t> file;
  Model model;
  Model::Landmarks at;
  Elf64_Ehdr header{};
  std::vector<Elf64_Phdr> segments;
  uint64_t text = 0;
};

template <typename T>
void Put(std::vector<uint8_t>& out, size_t offset, const T& value) {
  out.resize(std::max(out.size(), offset + sizeof value));
  std::memcpy(&out[offset], &value, sizeof value);
}

// A generated file has no room for its code, which so goes at the end. One that
// was cut from a real binary has the room, but may have lost the segment.
void AddCode(Elf& elf, std::vector<uint8_t>& out) {
  std::vector<Elf64_Phdr>& all = elf.segments;
  if (std::none_of(all.begin(), all.end(), Elf::IsCode)) {
    const auto load = std::find_if(all.begin(), all.end(), [](auto& each) {
      return each.p_type == PT_LOAD;
    });
    if (load == all.begin() || load[-1].p_type != PT_NULL) return;
    load[-1] = {
        PT_LOAD,        PF_R | PF_X, elf.text - load->p_vaddr + load->p_offset,
        elf.text,       elf.text,    elf.code_size(),
        elf.code_size()};
  }
  Elf64_Phdr& code = *std::find_if(all.begin(), all.end(), Elf::IsCode);
  if (elf.code_size() <= kMostCode &&
      (code.p_filesz == 0 || code.p_offset > out.size() ||
       code.p_filesz > out.size() - code.p_offset)) {
    code.p_offset = (out.size() + 15) / 16 * 16;
    code.p_filesz = elf.code_size();
    out.resize(code.p_offset + code.p_filesz);
  }
  Put(out, elf.header.e_phoff + (&code - all.data()) * sizeof code, code);
}

void AddSections(const Elf& elf, const Build& build,
                 std::vector<uint8_t>& out) {
  std::vector<Elf64_Shdr> sections(1);
  std::string names(1, '\0');
  const auto add = [&](const char* name, Elf64_Word type, uint64_t flags,
                       uint64_t first, uint64_t end) -> Elf64_Shdr& {
    uint64_t address = 0;
    for (const Elf64_Phdr& each : elf.segments) {
      if (each.p_type == PT_LOAD && first - each.p_offset <= each.p_filesz)
        address = each.p_vaddr + first - each.p_offset;
    }
    sections.push_back({static_cast<Elf64_Word>(names.size()), type, flags,
                        flags == 0 ? 0 : address, first, end - first, 0, 0, 1});
    (names += name) += '\0';
    return sections.back();
  };
  const uint64_t table = elf.OffsetOf(elf.at.table);
  const uint64_t module = elf.OffsetOf(elf.at.data);
  const uint64_t rela = elf.OffsetOf(elf.at.relocations);
  const uint64_t rela_end = rela + elf.at.relocations.size();
  const auto before_rela = [&](uint64_t first, uint64_t end) {
    return rela > first ? std::min(rela, end) : end;
  };
  const bool external = build.lld || build.c_first;
  const bool relro = build.position_independent && build.release < 26;
  bool has_rodata = false;
  for (const Elf64_Phdr& each : elf.segments) {
    const uint64_t end = each.p_offset + each.p_filesz;
    if (each.p_type != PT_LOAD) continue;
    const bool has_table = table - each.p_offset < each.p_filesz;
    uint64_t first = std::max(
        each.p_offset, elf.header.e_phoff + elf.segments.size() * sizeof each);
    if (Elf::IsCode(each)) {
      first = each.p_offset + elf.text - each.p_vaddr;
      add(".text", each.p_filesz == 0 ? SHT_NOBITS : SHT_PROGBITS,
          SHF_ALLOC | SHF_EXECINSTR, first, first + elf.code_size())
          .sh_addr = elf.text;
    } else if (!std::exchange(has_rodata, true)) {
      if (rela_end < std::min(table, end)) first = std::max(first, rela_end);
      // Before 1.26 it has the inline trees, which `Link` puts in the table.
      const bool apart =
          has_table && (build.release == 26 || !Elf::IsCode(elf.segments[0]));
      add(".rodata", SHT_PROGBITS, SHF_ALLOC, first, apart ? table : end);
      first = table;
    }
    if (!has_table) continue;
    // From 1.26, the inline trees follow the tables in their section.
    add(!relro     ? ".gopclntab"
        : external ? ".data.rel.ro"
                   : ".data.rel.ro.gopclntab",
        SHT_PROGBITS, relro ? kWritable : SHF_ALLOC,
        relro && external ? first : table,
        build.release < 26 ? table + elf.at.table.size()
                           : before_rela(table, end));
  }
  const uint64_t data_end = before_rela(module, module + elf.at.data.size());
  uint64_t data = module;
  if (build.release == 26) {
    data = std::min(module + kModuleSize, data_end);
    add(".go.module", SHT_PROGBITS, kWritable, module, data);
  }
  add(".noptrdata", SHT_PROGBITS, kWritable, data, data_end);
  if (rela != 0) {
    add(external ? ".rela.dyn" : ".rela", SHT_RELA, SHF_ALLOC, rela, rela_end)
        .sh_entsize = sizeof(Elf64_Rela);
  }
  add(".shstrtab", SHT_STRTAB, 0, out.size(), out.size());
  sections.back().sh_size = names.size();
  out.insert(out.end(), names.begin(), names.end());

  Elf64_Ehdr header = elf.header;
  header.e_shoff = (out.size() + 7) / 8 * 8;
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = static_cast<Elf64_Half>(sections.size());
  header.e_shstrndx = static_cast<Elf64_Half>(sections.size() - 1);
  for (size_t i = 0; i < sections.size(); ++i)
    Put(out, header.e_shoff + i * sizeof(Elf64_Shdr), sections[i]);
  Put(out, 0, header);
}

}  // namespace

Build BuildOf(std::span<const uint8_t> file) {
  const Elf elf(file);
  return elf.segments.empty() ? Build() : elf.build();
}

std::vector<uint8_t> WithSections(std::span<const uint8_t> file) {
  Elf elf(file);
  std::vector<uint8_t> out(file.begin(), file.end());
  if (elf.segments.empty()) return out;
  const Build build = elf.build();
  AddCode(elf, out);
  AddSections(elf, build, out);
  return out;
}

}  // namespace plumbline::oracle::pclntab
