// Writes small ELF cores, and says what each address of one holds.
#ifndef ORACLES_FRAMES_CORE_FILE_H_
#define ORACLES_FRAMES_CORE_FILE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "oracles/choices.h"

namespace plumbline::oracle::frames {

struct CoreFile {
  struct Mapping {
    uint64_t start = 0;
    uint64_t end = 0;
    uint64_t file_offset = 0;
    std::string path;
  };

  /// The one mapped file that the reader is given.
  static constexpr const char* kSuppliedPath = "/lib/libpython.so";

  std::vector<uint8_t> bytes;
  std::vector<uint8_t> supplied;
  bool cut = false;
  bool headers_whole = true;  ///< If not, the core must be refused.
  uint64_t entry_point = 0;
  std::vector<Mapping> mappings;  ///< By address.
  /// Each byte from address 0, where it can be known.
  std::vector<std::optional<uint8_t>> memory;
};

/// With the notes first, as the kernel writes them, or last, as gcore does.
[[nodiscard]] CoreFile GenerateCore(Choices& choices);

}  // namespace plumbline::oracle::frames

#endif  // ORACLES_FRAMES_CORE_FILE_H_
