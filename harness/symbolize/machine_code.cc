#include "harness/symbolize/machine_code.h"

#include <algorithm>

#include "harness/symbolize/debug_files.h"

namespace plumbline::harness {
namespace {

constexpr uint64_t kPage = 4096;
constexpr size_t kLongestCall = 7;  // Without its prefixes.

uint32_t LittleEndianWord(ByteView bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | uint32_t{bytes[3]} << 24;
}

// BL, and BLR with or without pointer authentication.
bool IsArmCall(uint32_t word) {
  return word >> 26 == 0x25 || (word & 0xfefff000) == 0xd63f0000;
}

// FF /2, whose ModRM byte says whether a SIB byte and a displacement follow.
size_t IndirectCallSize(ByteView code) {
  if (code.size() < 2 || code[0] != 0xff || (code[1] >> 3 & 7) != 2) return 0;
  const int mode = code[1] >> 6;
  if (mode == 3) return 2;
  const size_t size = (code[1] & 7) == 4 ? 3 : 2;
  if (code.size() < size) return 0;
  const bool has_no_base = (code[size - 1] & 7) == 5;
  return size + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

}  // namespace

MachineCode::MachineCode(Elf* elf, const GElf_Ehdr& header)
    : movable_(header.e_type == ET_DYN),
      is_arm_(header.e_machine == EM_AARCH64) {
  std::vector<uint64_t> data_starts;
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
    if ((segment.p_flags & PF_X) != 0)
      segments_.push_back(segment);
    else
      data_starts.push_back(segment.p_vaddr);
  }
  GElf_Shdr text = {.sh_type = SHT_PROGBITS};
  if (header.e_shnum > 0 &&
      gelf_getshdr(SectionNamed(elf, ".text"), &text) == nullptr &&
      !segments_.empty()) {
    // A symbol server may remove the code, which leaves scraps of its segment.
    GElf_Phdr whole = *std::min_element(
        segments_.begin(), segments_.end(),
        [](const auto& a, const auto& b) { return a.p_vaddr < b.p_vaddr; });
    const auto next =
        std::find_if(data_starts.begin(), data_starts.end(),
                     [&](uint64_t start) { return start > whole.p_vaddr; });
    if (next != data_starts.end()) whole.p_memsz = *next - whole.p_vaddr;
    segments_ = {whole};
  } else if (text.sh_type != SHT_NOBITS &&
             (is_arm_ || header.e_machine == EM_X86_64)) {
    size_t size = 0;
    const char* bytes = elf_rawfile(elf, &size);
    file_ = AsBytes({bytes, size});
  }
}

ByteView MachineCode::BytesAt(uint64_t address) const {
  for (const GElf_Phdr& segment : segments_) {
    const uint64_t into = address - segment.p_vaddr;
    if (segment.p_offset > file_.size()) continue;
    const ByteView bytes = file_.subspan(
        segment.p_offset,
        std::min(segment.p_filesz, file_.size() - segment.p_offset));
    if (into < bytes.size()) return bytes.subspan(into);
  }
  return {};
}

size_t MachineCode::CallSize(uint64_t address) const {
  const ByteView code = BytesAt(address);
  if (is_arm_)
    return address % 4 == 0 && code.size() >= 4 &&
                   IsArmCall(LittleEndianWord(code))
               ? 4
               : 0;
  if (code.size() < 5 || code[0] != 0xe8) return IndirectCallSize(code);
  const auto distance = static_cast<int32_t>(LittleEndianWord(code.subspan(1)));
  return BytesAt(address + 5 + distance).empty() ? 0 : 5;
}

bool MachineCode::FollowsCall(uint64_t address) const {
  for (size_t size = 2; size <= kLongestCall; ++size) {
    if (CallSize(address - size) == size) return true;
  }
  return false;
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
