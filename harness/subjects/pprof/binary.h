// What an ELF file's own DWARF says is at an address.
#ifndef HARNESS_SUBJECTS_PPROF_BINARY_H_
#define HARNESS_SUBJECTS_PPROF_BINARY_H_

#include <elfutils/libdw.h>
#include <gelf.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plumbline/pprof.h"

namespace plumbline::harness {

/// Its strings live as long as the Binary.
struct SourceFrame {
  std::string_view name;
  std::string_view linkage_name;  ///< Mangled; empty in Go and C.
  std::string_view file;
  int64_t line = 0;
  bool is_go = false;
  /// Made by the compiler; profiles may leave it out.
  bool is_wrapper = false;
};

/// By the start of an address range: its end, and the entry that has it.
using RangeIndex = std::map<uint64_t, std::pair<uint64_t, Dwarf_Die>>;

class Binary {
 public:
  /// Throws InputError unless `path` is an ELF file with DWARF.
  explicit Binary(const std::string& path);

  /// The GNU build id in hex, or empty.
  [[nodiscard]] std::string BuildId() const;

  /// The address, as linked, of `address` in a process that had the file at
  /// `mapping`. Nothing if no code of the file is there.
  [[nodiscard]] std::optional<uint64_t> LinkedAddress(
      uint64_t address, const pprof::Mapping& mapping) const;

  /// Whether a segment of code would make a mapping of that size.
  [[nodiscard]] bool HasCodeOfSize(uint64_t size) const;

  /// At a linked address, innermost first. Empty if the DWARF does not tell.
  std::vector<SourceFrame> InlineChain(uint64_t address);

 private:
  std::string piped_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
  bool movable_ = false;
  std::vector<GElf_Phdr> code_;
  RangeIndex units_;
  std::map<const void*, RangeIndex> scopes_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_BINARY_H_
