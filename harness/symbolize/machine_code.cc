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

// Of the x86-64 operand that `bytes` start with, which ends its instruction.
uint64_t RelativeTarget(uint64_t address, ByteView bytes) {
  return address + 4 + static_cast<int32_t>(LittleEndianWord(bytes));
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
    GElf_Phdr whole =
        *std::ranges::min_element(segments_, {}, &GElf_Phdr::p_vaddr);
    const auto next = std::ranges::find_if(
        data_starts, [&](uint64_t start) { return start > whole.p_vaddr; });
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
  return BytesAt(RelativeTarget(address + 1, code.subspan(1))).empty() ? 0 : 5;
}

bool MachineCode::FollowsCall(uint64_t address) const {
  for (size_t size = 2; size <= kLongestCall; ++size) {
    if (CallSize(address - size) == size) return true;
  }
  return false;
}

std::vector<uint64_t> MachineCode::CallTargets(uint64_t address) const {
  std::vector<uint64_t> targets;
  for (uint64_t back = 0; back <= kLongestCall && !is_arm_; ++back) {
    const uint64_t at = address - back;
    const size_t size = CallSize(at);
    if (size == 0 || (back != 0 && size != back && size != back + 1)) continue;
    if (BytesAt(at)[0] != 0xe8) return {};
    targets.push_back(RelativeTarget(at + 1, BytesAt(at + 1)));
  }
  return targets;
}

std::optional<std::vector<MachineCode::Branch>> MachineCode::Branches(
    uint64_t start, uint64_t size) const {
  const ByteView code = BytesAt(start);
  if (code.size() < size) return std::nullopt;
  std::vector<Branch> branches;
  for (size_t i = 1; i < size; ++i) {
    const uint8_t op = code[i - 1];
    const int extension = code[i] >> 3 & 7;
    if (op == 0xff && extension >= 2 && extension <= 5) return std::nullopt;
    if (op == 0xeb || op >> 4 == 7)
      branches.push_back({start + i + 1 + static_cast<int8_t>(code[i]), true});
    if (i + 4 <= size && (op == 0xe8 || op == 0xe9 ||
                          (op >> 4 == 8 && i > 1 && code[i - 2] == 0x0f)))
      branches.push_back({RelativeTarget(start + i, code.subspan(i))});
  }
  std::erase_if(branches,
                [&](Branch each) { return BytesAt(each.target).empty(); });
  return branches;
}

std::vector<uint64_t> MachineCode::LoadedAddresses() const {
  std::vector<uint64_t> loaded;
  for (const GElf_Phdr& segment : segments_) {
    const ByteView code = BytesAt(segment.p_vaddr);
    for (size_t i = 4; i + 4 <= code.size(); i += is_arm_ ? 4 : 1) {
      const uint64_t at = segment.p_vaddr + i;
      const uint8_t op = code[i - 1];
      if (is_arm_) {
        const uint32_t word = LittleEndianWord(code.subspan(i));
        if ((word & 0x9f000000) != 0x10000000) continue;  // ADR.
        loaded.push_back(at + (static_cast<int32_t>(word << 8) >> 13) * 4LL);
      } else if (code[i - 2] == 0x8d && (op & 0xc7) == 5) {  // LEA.
        loaded.push_back(RelativeTarget(at, code.subspan(i)));
      } else if (!movable_ && (op == 0x68 || op >> 3 == 0x17)) {  // PUSH, MOV.
        loaded.push_back(LittleEndianWord(code.subspan(i)));
      }
    }
  }
  std::erase_if(loaded, [&](uint64_t each) { return BytesAt(each).empty(); });
  std::ranges::sort(loaded);
  return loaded;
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
  return Map(segments_, [&](const GElf_Phdr& segment) -> pprof::MappedFile {
    const uint64_t before = segment.p_vaddr % kPage;
    return {segment.p_vaddr - before,
            (segment.p_vaddr + segment.p_memsz + kPage - 1) / kPage * kPage,
            segment.p_offset - before, file, build_id};
  });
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
