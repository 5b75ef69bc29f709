// A keyed hash for the decoders' tables. The key differs from run to run, so an
// input cannot be made to collide; nothing that a decoder returns depends on
// it.
#ifndef DECODERS_SUPPORT_HASH_H_
#define DECODERS_SUPPORT_HASH_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace plumbline::support {

class Hasher {
 public:
  /// Takes its key from the clock and from where the process was loaded.
  Hasher() {
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION  // Fuzzers need fixed paths.
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    first_ = Fold(static_cast<uint64_t>(now.count()) ^ kPi,
                  reinterpret_cast<uintptr_t>(this) ^ kGolden);
    second_ = Fold(first_ ^ kPi, kGolden);
#endif
  }

  [[nodiscard]] uint64_t Words(uint64_t a, uint64_t b) const {
    return Fold(Fold(a ^ first_, b ^ second_), kGolden);
  }

  [[nodiscard]] uint64_t Bytes(std::span<const std::byte> bytes) const {
    constexpr size_t kWord = sizeof(uint64_t);
    uint64_t state = Fold(bytes.size() ^ second_, kGolden);
    const std::byte* at = bytes.data();
    const std::byte* const end = at + bytes.size();
    if (bytes.size() < kWord) {
      uint64_t word = 0;
      for (; at != end; ++at) word = word << 8 | static_cast<uint64_t>(*at);
      return Words(word, state);
    }
    for (; static_cast<size_t>(end - at) > 2 * kWord; at += 2 * kWord) {
      state = Fold(Load(at) ^ first_, Load(at + kWord) ^ state);
    }
    // The last two words may overlap each other, or what came before.
    const std::byte* const last = end - kWord;
    return Words(Load(at < last ? at : last), Load(last) ^ state);
  }

 private:
  static constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  static constexpr uint64_t kPi = 0x243f6a8885a308d3;

  // The halves of the 128-bit product, one laid over the other.
  static uint64_t Fold(uint64_t a, uint64_t b) {
#ifdef __SIZEOF_INT128__
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<uint64_t>(product) ^
           static_cast<uint64_t>(product >> 64);
#else
    // Near enough to the high half: a hash can do without the carries.
    const uint64_t high = (a >> 32) * (b >> 32) +
                          ((a >> 32) * (b & UINT32_MAX) >> 32) +
                          ((a & UINT32_MAX) * (b >> 32) >> 32);
    return a * b ^ high;
#endif
  }

  static uint64_t Load(const std::byte* at) {
    uint64_t word = 0;
    std::memcpy(&word, at, sizeof(word));
    return word;
  }

  uint64_t first_ = kPi;
  uint64_t second_ = kGolden;
};

}  // namespace plumbline::support

#endif  // DECODERS_SUPPORT_HASH_H_
