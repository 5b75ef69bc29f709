// Finds the tables of a Go program or library, which Go calls a module.
#ifndef DECODERS_PCLNTAB_MODULE_H_
#define DECODERS_PCLNTAB_MODULE_H_

#include "decoders/pclntab/image.h"

namespace plumbline::pclntab::internal {

/// What differs between the three magic numbers.
struct Layout {
  uint32_t magic;
  /// Of an entry, and of a funcdata: 8 for pointers, 4 for offsets.
  size_t reference_size;
  /// Where moduledata has `go:func.*`, in the first release with this magic.
  size_t funcdata_base_word;
  bool has_start_lines;
  // An inline record, in bytes.
  size_t call_size;
  size_t call_id;
  size_t call_name;  ///< The mark follows it, and then any start line.

  [[nodiscard]] bool has_pointers() const { return reference_size == 8; }
  /// Where `_func` has its funcID, in its last 4 bytes of fixed size.
  [[nodiscard]] size_t function_id() const {
    return reference_size + (has_start_lines ? 36 : 32);
  }
};

struct Module {
  [[nodiscard]] std::optional<Error> Open(Bytes file);

  /// The function that holds `address`: a position in `starts`.
  [[nodiscard]] std::optional<size_t> FunctionAt(uint64_t address) const;

  Image image;
  Layout layout{};
  uint32_t quantum = 1;  ///< The bytes in one step of a value table.
  Bytes whole;           ///< From the header to the end of `functions`.
  Bytes names;
  Bytes units;
  Bytes files;
  Bytes values;
  Bytes functions;
  uint64_t functions_address = 0;
  uint64_t funcdata_base = 0;
  std::optional<uint8_t> wrapper_id;
  /// As with -linkshared. Then no function but a wrapper has a funcID.
  bool lacks_runtime = false;

  uint64_t first_address = 0;
  /// From `first_address`: each function's entry, and then the last one's end.
  std::vector<uint32_t> starts = {0};
};

}  // namespace plumbline::pclntab::internal

#endif  // DECODERS_PCLNTAB_MODULE_H_
