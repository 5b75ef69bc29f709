#include "oracles/frames/core_file.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace plumbline::oracle::frames {
namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint64_t kPage = 8;

struct Region {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t dumped = 0;  // How much of its start is in the core.
};

template <typename T>
void Append(const T& value, Bytes& bytes) {
  bytes.reserve(1024);  // Under a sanitizer, growing is slow.
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

void AppendNote(uint32_t type, Bytes body, Bytes& notes) {
  Append(Elf64_Nhdr{5, static_cast<uint32_t>(body.size()), type}, notes);
  Append("CORE\0\0\0", notes);
  body.resize((body.size() + 3) / 4 * 4);
  notes.insert(notes.end(), body.begin(), body.end());
}

Bytes Notes(const CoreFile& core) {
  Bytes auxv;
  for (const uint64_t word : {uint64_t{AT_PAGESZ}, kPage, uint64_t{AT_ENTRY},
                              core.entry_point, uint64_t{0}, uint64_t{0}}) {
    Append(word, auxv);
  }
  Bytes files;
  Append(uint64_t{core.mappings.size()}, files);
  Append(kPage, files);
  for (const CoreFile::Mapping& mapping : core.mappings) {
    Append(mapping.start, files);
    Append(mapping.end, files);
    Append(mapping.file_offset / kPage, files);
  }
  for (const CoreFile::Mapping& mapping : core.mappings) {
    files.insert(files.end(), mapping.path.begin(), mapping.path.end());
    files.push_back(0);
  }
  Bytes notes;
  AppendNote(NT_PRSTATUS, {1, 2, 3}, notes);
  AppendNote(NT_AUXV, std::move(auxv), notes);
  AppendNote(NT_FILE, std::move(files), notes);
  return notes;
}

// Past 65,534 segments, the first section's header holds their number.
void AppendHeader(size_t segments, bool count_in_section, Bytes& bytes) {
  Elf64_Ehdr header = {};
  std::memcpy(header.e_ident, ELFMAG, SELFMAG);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_type = ET_CORE;
  header.e_shoff = sizeof header;
  header.e_phoff = sizeof header + sizeof(Elf64_Shdr);
  header.e_phentsize = sizeof(Elf64_Phdr);
  header.e_phnum = count_in_section ? PN_XNUM : static_cast<uint16_t>(segments);
  Elf64_Shdr section = {};
  section.sh_info = static_cast<uint32_t>(segments);
  Append(header, bytes);
  Append(section, bytes);
}

std::vector<Region> GenerateRegions(Choices& choices, CoreFile& core) {
  std::vector<Region> regions(1 + choices.Below(4));
  for (Region& region : regions) {
    region.start = core.memory.size() + kPage * choices.Below(2);
    const uint64_t pages = 1 + choices.Below(3);
    region.size = kPage * pages;
    region.dumped = kPage * (pages - choices.Below(pages + 1));
    core.memory.resize(region.start + region.size);
    const size_t backing = choices.Below(3);
    if (backing == 0) continue;
    const uint64_t offset = kPage * choices.Below(4);
    core.mappings.push_back({region.start, region.start + region.size, offset,
                             backing == 1 ? CoreFile::kSuppliedPath : "/gone"});
    for (uint64_t i = region.dumped; backing == 1 && i < region.size; ++i) {
      if (offset + i >= core.supplied.size()) break;
      core.memory[region.start + i] = core.supplied[offset + i];
    }
  }
  return regions;
}

}  // namespace

CoreFile GenerateCore(Choices& choices) {
  CoreFile core;
  core.supplied.resize(36);
  std::iota(core.supplied.begin(), core.supplied.end(), uint8_t{200});
  core.entry_point = 1 + choices.Below(100);
  std::vector<Region> regions = GenerateRegions(choices, core);
  if (choices.Below(2) == 1) std::reverse(regions.begin(), regions.end());
  const bool notes_first = choices.Below(2) == 0;
  const Bytes notes = Notes(core);

  Bytes& bytes = core.bytes;
  AppendHeader(regions.size() + 1, choices.Below(2) == 1, bytes);
  uint64_t data_size = 0;
  for (const Region& region : regions) data_size += region.dumped;
  const uint64_t body =
      bytes.size() + (regions.size() + 1) * sizeof(Elf64_Phdr);
  const uint64_t notes_at = body + (notes_first ? 0 : data_size);
  const uint64_t full_size = body + notes.size() + data_size;
  const uint64_t size =
      full_size - (choices.Below(2) == 1 ? choices.Below(full_size) : 0);
  core.cut = size < full_size;
  core.headers_whole = size >= notes_at + notes.size();

  Append(Elf64_Phdr{PT_NOTE, 0, notes_at, 0, 0, notes.size(), 0, 4}, bytes);
  Bytes data;
  data.reserve(data_size + notes.size());
  for (const Region& region : regions) {
    const uint64_t at = body + (notes_first ? notes.size() : 0) + data.size();
    Append(Elf64_Phdr{PT_LOAD, PF_R, at, region.start, 0, region.dumped,
                      region.size, kPage},
           bytes);
    for (uint64_t i = 0; i < region.dumped; ++i) {
      data.push_back(static_cast<uint8_t>(region.start + i));
      if (at + i < size) core.memory[region.start + i] = data.back();
    }
  }
  data.insert(notes_first ? data.begin() : data.end(), notes.begin(),
              notes.end());
  bytes.insert(bytes.end(), data.begin(), data.end());
  bytes.resize(size);
  bytes.shrink_to_fit();  // So that a sanitizer sees a read past the cut.
  return core;
}

}  // namespace plumbline::oracle::frames
