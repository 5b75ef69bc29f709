// Where a generator's decisions come from: a fuzzer's bytes, or seeded ones.
#ifndef ORACLES_CHOICES_H_
#define ORACLES_CHOICES_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

namespace plumbline::oracle {

/// Reads choices from bytes. Past the end every byte is 0, so make 0 the
/// plainest choice: shorter and smaller inputs then mean simpler cases.
///
/// Stored corpora depend on how many bytes each call takes.
class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  [[nodiscard]] bool empty() const { return bytes_.empty(); }

  uint8_t Byte() {
    if (bytes_.empty()) return 0;
    const uint8_t byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return byte;
  }

  /// A little-endian number of `width` bytes, at most 8.
  uint64_t Number(size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width; ++i) value |= uint64_t{Byte()} << (8 * i);
    return value;
  }

  /// A number below `bound`, from one byte.
  size_t Below(size_t bound) { return Byte() % bound; }

  /// One of `values`, from one byte.
  template <typename T>
  T OneOf(std::initializer_list<T> values) {
    return values.begin()[Below(values.size())];
  }

  /// The next `size` bytes, or all that are left.
  std::span<const uint8_t> Take(size_t size = SIZE_MAX) {
    const auto taken =
        bytes_.first(size < bytes_.size() ? size : bytes_.size());
    bytes_ = bytes_.subspan(taken.size());
    return taken;
  }

  /// The next fixed-size record. With records, a mutation in one place leaves
  /// the meaning of the rest alone.
  Choices Record(size_t size) { return Choices(Take(size)); }

 private:
  std::span<const uint8_t> bytes_;
};

/// SplitMix64. Unlike <random>'s distributions, it gives the same numbers with
/// every standard library, so a seed in a report means the same everywhere.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  size_t Below(size_t bound) { return Next() % bound; }

  std::vector<uint8_t> Bytes(size_t size) {
    std::vector<uint8_t> bytes(size);
    for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(Next());
    return bytes;
  }

 private:
  uint64_t state_;
};

}  // namespace plumbline::oracle

#endif  // ORACLES_CHOICES_H_
