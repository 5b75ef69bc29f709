// The bytes of one struct of the target, and what failed reads return.
#ifndef DECODERS_FRAMES_RECORD_H_
#define DECODERS_FRAMES_RECORD_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>

#include "plumbline/frames.h"

namespace plumbline::frames {

static_assert(std::endian::native == std::endian::little,
              "The target's fields are read in this machine's byte order.");

/// Nothing when all is well.
using MaybeFault = std::optional<Fault>;

[[nodiscard]] constexpr bool Has(Offset field) { return field != kAbsent; }

[[nodiscard]] constexpr uint64_t At(uint64_t address, Offset field) {
  return address + static_cast<uint64_t>(field);
}

class Record {
 public:
  static constexpr size_t kCapacity = 1024;

  /// Reads the first `size` bytes of the struct at `address`. Padding and
  /// unused fields can hold any old data, so a recording keeps only what is
  /// got.
  [[nodiscard]] MaybeFault Read(Memory& memory, uint64_t address,
                                int32_t size) {
    const MaybeFault fault = ReadWhole(memory, address, size);
    if (!fault) recorded_ = memory.BlankLastRead();
    return fault;
  }

  [[nodiscard]] MaybeFault ReadWhole(Memory& memory, uint64_t address,
                                     int32_t size) {
    recorded_ = nullptr;
    size_ = std::min(static_cast<size_t>(size), kCapacity);
    if (memory.Read(address, {bytes_.data(), size_})) return std::nullopt;
    return Fault{FaultKind::kUnreadable, address};
  }

  /// An absent field, or one outside the bytes read, is 0. So no layout can
  /// make the walker read outside its own buffers.
  template <typename T = uint64_t>
  [[nodiscard]] T Get(Offset field) const {
    T value{};
    if (Holds(field, sizeof(T))) {
      std::memcpy(&value, bytes_.data() + field, sizeof(T));
      if (recorded_) std::memcpy(recorded_ + field, &value, sizeof(T));
    }
    return value;
  }

  /// Of a word of bit fields, whose other bits may be padding.
  [[nodiscard]] uint32_t GetBits(Offset field, uint32_t mask) const {
    const uint32_t bits = Get<uint32_t>(field) & mask;
    if (recorded_ && Holds(field, sizeof bits))
      std::memcpy(recorded_ + field, &bits, sizeof bits);
    return bits;
  }

 private:
  [[nodiscard]] bool Holds(Offset field, size_t size) const {
    return uint64_t{static_cast<uint32_t>(field)} + size <= size_;
  }

  std::array<uint8_t, kCapacity> bytes_;
  size_t size_ = 0;
  uint8_t* recorded_ = nullptr;
};

[[nodiscard]] inline MaybeFault ReadWord(Memory& memory, uint64_t address,
                                         uint64_t& word) {
  Record record;
  const MaybeFault fault = record.ReadWhole(memory, address, sizeof word);
  word = fault ? 0 : record.Get(0);
  return fault;
}

/// 0 if it cannot be read, so a path through memory ends in 0.
[[nodiscard]] inline uint64_t WordAt(Memory& memory, uint64_t address,
                                     Offset field = 0) {
  uint64_t word = 0;
  return address == 0 || ReadWord(memory, At(address, field), word) ? 0 : word;
}

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_RECORD_H_
