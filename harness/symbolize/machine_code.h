// The code of an ELF file, and where a process has it.
#ifndef HARNESS_SYMBOLIZE_MACHINE_CODE_H_
#define HARNESS_SYMBOLIZE_MACHINE_CODE_H_

#include <gelf.h>

#include <optional>
#include <string>
#include <vector>

#include "plumbline/pprof_builder.h"
#include "support/text.h"

namespace plumbline::harness {

class MachineCode {
 public:
  MachineCode(Elf* elf, const GElf_Ehdr& header);

  [[nodiscard]] bool movable() const { return movable_; }

  /// The address, as linked, of `address` in a process that had the file at
  /// `mapping`. Nothing if no code of the file is there.
  [[nodiscard]] std::optional<uint64_t> LinkedAddress(
      uint64_t address, const pprof::MappedFile& mapping) const;

  /// In a process that loaded it where it was linked.
  [[nodiscard]] std::vector<pprof::MappedFile> MappingsAsLinked(
      const std::string& file, const std::string& build_id) const;

  /// Whether a segment would make a mapping of that size.
  [[nodiscard]] bool HasCodeLike(const pprof::MappedFile& mapping) const;

  /// False for a debug file, and on a processor other than x86-64 and arm64.
  [[nodiscard]] bool ShowsCalls() const { return !file_.empty(); }

  // These take an address as linked. On x86-64 nothing says where instructions
  // start, so now and then other bytes pass for a call.
  [[nodiscard]] bool StartsCall(uint64_t address) const {
    return CallSize(address) != 0;
  }
  [[nodiscard]] bool FollowsCall(uint64_t address) const;

  /// Where the calls go that end at `address` or 1 after it, or start there.
  /// Empty if one is indirect, and on arm64.
  [[nodiscard]] std::vector<uint64_t> CallTargets(uint64_t address) const;

  struct Branch {
    uint64_t target = 0;
    bool is_short = false;
  };
  /// Every call and jump that those x86-64 bytes could hold, and so some that
  /// they do not. Nothing if one is indirect.
  [[nodiscard]] std::optional<std::vector<Branch>> Branches(
      uint64_t start, uint64_t size) const;

  /// The addresses of code that instructions load as values. Sorted.
  [[nodiscard]] std::vector<uint64_t> LoadedAddresses() const;

 private:
  /// Up to the end of the segment. Empty outside the code.
  [[nodiscard]] ByteView BytesAt(uint64_t address) const;
  /// 0 if there is no call.
  [[nodiscard]] size_t CallSize(uint64_t address) const;

  bool movable_;
  bool is_arm_;
  ByteView file_;
  std::vector<GElf_Phdr> segments_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_MACHINE_CODE_H_
