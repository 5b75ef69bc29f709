// What an ELF file's own DWARF says is at an address.
#ifndef HARNESS_SUBJECTS_PPROF_BINARY_H_
#define HARNESS_SUBJECTS_PPROF_BINARY_H_

#include <cstdint>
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
  bool is_wrapper =
      false;  ///< Made by the compiler; profiles may leave it out.
};

class Binary {
 public:
  /// Throws InputError unless `path` is an ELF file with DWARF.
  explicit Binary(const std::string& path);
  ~Binary();

  /// The GNU build id in hex, or empty.
  [[nodiscard]] std::string BuildId() const;

  /// The address, as linked, of `address` in a process that had the file at
  /// `mapping`. Nothing if no code of the file is there.
  [[nodiscard]] std::optional<uint64_t> LinkedAddress(
      uint64_t address, const pprof::Mapping& mapping) const;

  /// Whether a segment of code would make a mapping of that size.
  [[nodiscard]] bool HasCodeOfSize(uint64_t size) const;

  /// Innermost first. Empty if the DWARF does not tell.
  std::vector<SourceFrame> InlineChain(uint64_t linked_address);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_BINARY_H_
