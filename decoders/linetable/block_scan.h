// Scans a location table 64 bytes at a time.
//
// It passes over a block, or finds an entry in it, only when it has shown the
// whole block to be valid. It stops at anything unusual and leaves that to
// ReadLocation, so every error is the scalar code's.
//
// Only the making of BitPlanes is specific to a processor: see avx2.cc and
// neon.cc.
#ifndef DECODERS_LINETABLE_BLOCK_SCAN_H_
#define DECODERS_LINETABLE_BLOCK_SCAN_H_

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "formats.h"

// Inlined into a path's own function, this code gets that path's instructions,
// such as popcnt. Left as a call, it would not.
#define PLUMBLINE_INLINE __attribute__((always_inline))

namespace plumbline::linetable::internal {

inline constexpr size_t kBlockSize = 64;
/// A shorter tail is left to the scalar code, so a path may read four bytes at
/// once.
inline constexpr size_t kShortestBlock = 4;

/// A set of a block's bytes: bit i stands for byte i.
using Mask = uint64_t;

constexpr Mask Below(int byte) { return (Mask{1} << byte) - 1; }
constexpr int FirstOf(Mask mask) { return std::countr_zero(mask); }
constexpr int LastOf(Mask mask) { return 63 - std::countl_zero(mask); }

/// Plane k is the bytes that have bit k set. Past the table's end, none has.
using BitPlanes = std::array<Mask, 8>;

/// The entries of a block that should start at a head.
class Block {
 public:
  /// `size` is what is left of the table. Its end counts as one more head.
  PLUMBLINE_INLINE Block(const BitPlanes& bit, size_t size)
      : bit_(bit),
        heads_(bit[7] | Mask{size < kBlockSize} << size % kBlockSize),
        continues_(~bit[7] & bit[6]) {
    // A head is 1CCCCLLL. Codes 0 to 9 are short; the rest have bit 6 set.
    const Mask from_12 = bit[7] & bit[6] & bit[5];
    const Mask from_14 = from_12 & bit[4];
    const Mask code_10_or_11 = bit[7] & bit[6] & ~bit[5] & bit[4];
    const Mask code_12 = from_12 & ~bit[4] & ~bit[3];
    const Mask no_columns = from_12 & ~bit[4] & bit[3];
    const Mask long_form = from_14 & ~bit[3];
    const Mask no_line = from_14 & bit[3];
    const Mask short_form = bit[7] & ~from_12 & ~code_10_or_11;
    adds_one_ = code_10_or_11 & bit[3];
    adds_two_ = code_12;
    has_delta_ = no_columns | long_form;

    // Each head's form says where the next must be. Up to the first byte where
    // that and the heads disagree, the entries are well formed.
    const Mask after_long =
        AfterVarint(AfterVarint(AfterVarint(AfterVarint(long_form << 1))));
    const Mask expected = 1 | no_line << 1 | short_form << 2 |
                          (code_10_or_11 | code_12) << 3 |
                          AfterVarint(no_columns << 1) | after_long;
    // Deltas of two bytes, and other varints of three, cannot overflow
    // anything.
    const Mask long_varint =
        continues_ & continues_ << 1 & (has_delta_ | continues_) << 2;
    unusual_ = (expected ^ heads_) | long_varint;
  }

  /// The last head, whose entry the block's end may cut. The entries before it
  /// are the block's.
  [[nodiscard]] PLUMBLINE_INLINE int end() const { return LastOf(heads_ | 1); }

  /// Whether the block has entries, and all are valid. If not, the rest of this
  /// class means nothing.
  [[nodiscard]] PLUMBLINE_INLINE bool IsPlain() const {
    return end() > 0 && FirstOf(unusual_) > end();
  }

  /// The code units of the entries that start before `byte`.
  [[nodiscard]] PLUMBLINE_INLINE int UnitsBefore(int byte) const {
    const Mask heads = heads_ & Below(byte);
    return Count(heads) + Count(heads & bit_[0]) + 2 * Count(heads & bit_[1]) +
           4 * Count(heads & bit_[2]);
  }

  /// The head of the entry that has code unit `unit`, by a bisection with no
  /// branch to mispredict. `unit` is below UnitsBefore(end()).
  [[nodiscard]] PLUMBLINE_INLINE int HeadOf(int64_t unit) const {
    int byte = 0;
#pragma GCC unroll 6
    for (int step = kBlockSize / 2; step > 0; step /= 2) {
      byte += step & -static_cast<int>(UnitsBefore(byte + step) <= unit);
    }
    return byte;
  }

  /// How far the line moves over the entries that start before `byte`.
  [[nodiscard]] PLUMBLINE_INLINE int LineDeltaBefore(int byte) const {
    // A delta is 0MVVVVVS: more follows, five bits, the sign. Then 00VVVVVV.
    const Mask first = (has_delta_ & Below(byte)) << 1;
    const Mask second = (first & continues_) << 1;
    const int delta = Count(adds_one_ & Below(byte)) +
                      2 * Count(adds_two_ & Below(byte)) +
                      SignedSum<1>(first, bit_[0]);
    return second == 0 ? delta
                       : delta + 32 * SignedSum<0>(second, bit_[0] << 1);
  }

 private:
  PLUMBLINE_INLINE static int Count(Mask mask) { return std::popcount(mask); }

  // Sums bits `Low` (0 or 1) to 5 of `bytes`, each as a number that is negated
  // if the byte is in `negative`. As in two's complement, -v is v's bits
  // flipped, less the largest value. A loop here would be vectorised, slowly.
  template <int Low>
  [[nodiscard]] PLUMBLINE_INLINE int SignedSum(Mask bytes,
                                               Mask negative) const {
    const auto ones = [&](int k) PLUMBLINE_INLINE {
      return Count(bytes & (bit_[k] ^ negative));
    };
    const int from_1 =
        ones(1) + 2 * ones(2) + 4 * ones(3) + 8 * ones(4) + 16 * ones(5);
    return (Low == 1 ? from_1 : ones(0) + 2 * from_1) -
           Count(bytes & negative) * (63 >> Low);
  }

  // The bytes after the varints that begin at `starts`. The addition carries
  // each start through its varint's continuing bytes, to the last.
  [[nodiscard]] Mask AfterVarint(Mask starts) const {
    return ((starts + continues_) & ~continues_) << 1;
  }

  const BitPlanes& bit_;
  Mask heads_;
  Mask continues_;
  Mask adds_one_;
  Mask adds_two_;
  Mask has_delta_;
  Mask unusual_;
};

/// The valid entry that covers an offset, if `head` is not null.
struct Hit {
  const uint8_t* head = nullptr;
  int32_t line = 0;
};

/// Finds the entry that covers `offset`, from `cursor` on. Failing that, it
/// moves `cursor` to the first block that it could not pass over.
///
/// `make_planes(data, size)` reads min(size, kBlockSize) bytes, and no other;
/// `size` is at least kShortestBlock.
template <typename MakePlanes>
PLUMBLINE_INLINE inline Hit ScanBlocks(std::span<const uint8_t> bytes,
                                       Cursor& cursor, int32_t offset,
                                       MakePlanes make_planes) {
  Cursor at = cursor;
  while (bytes.size() - at.byte >= kShortestBlock && IsFarFromOverflow(at)) {
    const uint8_t* data = bytes.data() + at.byte;
    const size_t size = bytes.size() - at.byte;
    // Each block's place depends on the one before, so ask for memory early.
    __builtin_prefetch(data + std::min(2 * kBlockSize, size - 1));
    const BitPlanes planes = make_planes(data, size);
    const Block block(planes, size);
    if (!block.IsPlain()) break;

    const int64_t unit = (offset - at.address) >> 1;
    const int units = block.UnitsBefore(block.end());
    if (unit < units) {
      const int head = block.HeadOf(unit);
      return {data + head,
              static_cast<int32_t>(at.line + block.LineDeltaBefore(head + 1))};
    }
    at = {at.byte + block.end(), at.address + 2 * units,
          at.line + block.LineDeltaBefore(block.end())};
  }
  cursor = at;
  return {};
}

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_BLOCK_SCAN_H_
