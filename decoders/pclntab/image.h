// An ELF file as the loader would lay it out, from its program headers alone.
#ifndef DECODERS_PCLNTAB_IMAGE_H_
#define DECODERS_PCLNTAB_IMAGE_H_

#include <bit>
#include <cstring>
#include <vector>

#include "plumbline/pclntab.h"

namespace plumbline::pclntab::internal {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const uint8_t>;

template <typename T>
T Load(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

/// Whether `count` items of `size` bytes fit from `offset` on.
inline bool Holds(Bytes bytes, uint64_t offset, uint64_t count, size_t size) {
  return offset <= bytes.size() && count <= (bytes.size() - offset) / size;
}

struct Segment {
  uint64_t address;
  Bytes bytes;
  bool writable;
};

struct Relocation {
  uint64_t address;
  uint64_t value;
};

struct Image {
  [[nodiscard]] std::optional<Error> Open(Bytes whole_file);

  /// From `address` to the end of its segment. Empty if the file has none.
  [[nodiscard]] Bytes From(uint64_t address) const;

  /// The pointer that is loaded at `address` from the 8 bytes at `stored`. lld
  /// stores 0, and gives the value only in a relocation.
  [[nodiscard]] uint64_t Pointer(uint64_t address, const uint8_t* stored) const;

  [[nodiscard]] Error Fault(ErrorKind kind, const uint8_t* at,
                            const char* message) const {
    return {kind, static_cast<size_t>(at - file.data()), message};
  }

  Bytes file;
  // Both are sorted by address. Of equal ones, the last counts.
  std::vector<Segment> segments;
  std::vector<Relocation> relocations;
  /// The dynamic entry of relocations in a form that is not read, if any.
  const uint8_t* packed = nullptr;
  bool needs_libraries = false;
};

}  // namespace plumbline::pclntab::internal

#endif  // DECODERS_PCLNTAB_IMAGE_H_
