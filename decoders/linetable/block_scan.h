// Skips a location table's entries 64 bytes at a time.
//
// It never gives an answer or an error. It only moves the cursor past entries
// that it has shown to be valid and to end at or before the offset, and stops
// at anything unusual; ReadLocation does the rest. So every path gives exactly
// the scalar one's results.
//
// Only the making of BitPlanes is specific to a processor: see avx2.cc.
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

/// Plane k is the bytes that have bit k set. Past the table's end, none has.
using BitPlanes = std::array<Mask, 8>;

/// The entries of a block that starts at a head.
class Block {
 public:
  PLUMBLINE_INLINE explicit Block(const BitPlanes& bit) : bit_(bit) {
    // A head is 1CCCCLLL. Codes 0 to 9 are short; the rest have bit 6 set.
    const Mask head = bit[7];
    const Mask from_12 = head & bit[6] & bit[5];
    const Mask from_14 = from_12 & bit[4];
    const Mask code_10_or_11 = head & bit[6] & ~bit[5] & bit[4];
    const Mask code_12 = from_12 & ~bit[4] & ~bit[3];
    const Mask no_columns = from_12 & ~bit[4] & bit[3];
    const Mask long_form = from_14 & ~bit[3];
    const Mask no_line = from_14 & bit[3];
    const Mask short_form = head & ~from_12 & ~code_10_or_11;
    adds_one_ = code_10_or_11 & bit[3];
    adds_two_ = code_12;
    has_delta_ = no_columns | long_form;
    continues_ = ~head & bit[6];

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
        continues_ & continues_ << 1 & (has_delta_ << 2 | continues_ << 2);
    const Mask unusual = (expected ^ head) | long_varint;
    heads_ = head & ~unusual & (unusual - 1);
  }

  /// The heads before which everything is valid. Zero if byte 0 is not one.
  [[nodiscard]] Mask heads() const { return heads_; }

  /// The code units of the entries whose heads are in `bytes`.
  [[nodiscard]] PLUMBLINE_INLINE int Units(Mask bytes) const {
    const Mask heads = heads_ & bytes;
    return Count(heads) + Count(heads & bit_[0]) + 2 * Count(heads & bit_[1]) +
           4 * Count(heads & bit_[2]);
  }

  /// How far the line moves over the whole entries in `bytes`.
  [[nodiscard]] PLUMBLINE_INLINE int LineDelta(Mask bytes) const {
    // A delta is 0MVVVVVS: more follows, five bits, the sign. Then 00VVVVVV.
    const Mask first = (has_delta_ & bytes) << 1;
    const Mask second = (first & continues_) << 1;
    const int delta = Count(adds_one_ & bytes) + 2 * Count(adds_two_ & bytes) +
                      SignedSum(first, bit_[0], 1);
    return second == 0 ? delta
                       : delta + 32 * SignedSum(second, bit_[0] << 1, 0);
  }

 private:
  PLUMBLINE_INLINE static int Count(Mask mask) { return std::popcount(mask); }

  // Sums bits `low` to 5 of `bytes`, each as a number that is negated if the
  // byte is in `negative`. As in two's complement, -v is v's bits flipped, less
  // the largest value.
  [[nodiscard]] PLUMBLINE_INLINE int SignedSum(Mask bytes, Mask negative,
                                               int low) const {
    int sum = -Count(bytes & negative) * (63 >> low);
#pragma GCC unroll 6
    for (int k = low; k <= 5; ++k)
      sum += Count(bytes & (bit_[k] ^ negative)) << (k - low);
    return sum;
  }

  // The bytes after the varints that begin at `starts`. The addition carries
  // each start through its varint's continuing bytes, to the last.
  [[nodiscard]] Mask AfterVarint(Mask starts) const {
    return ((starts + continues_) & ~continues_) << 1;
  }

  const BitPlanes& bit_;
  Mask heads_;
  Mask adds_one_;
  Mask adds_two_;
  Mask has_delta_;
  Mask continues_;
};

constexpr Mask Below(int byte) { return (Mask{1} << byte) - 1; }
constexpr int LastOf(Mask mask) { return 63 - std::countl_zero(mask); }

/// The last head that has at most `units` code units before it, by a bisection
/// with no branch to mispredict.
PLUMBLINE_INLINE inline int LastHeadWithin(const Block& block, int64_t units) {
  int byte = 0;
#pragma GCC unroll 6
  for (int step = kBlockSize / 2; step > 0; step /= 2) {
    byte += step & -static_cast<int>(block.Units(Below(byte + step)) <= units);
  }
  return LastOf(block.heads() & (Below(byte) << 1 | 1));
}

/// `cursor` is inside `bytes`.
/// `make_planes(data, size)` reads min(size, kBlockSize) bytes, and no other;
/// `size` is at least kShortestBlock.
template <typename MakePlanes>
PLUMBLINE_INLINE inline Cursor SkipBlocks(std::span<const uint8_t> bytes,
                                          Cursor cursor, int32_t offset,
                                          MakePlanes make_planes) {
  // A block's deltas and spans come to less than 2^23 lines.
  constexpr int64_t kSafeLine = INT32_MAX - (1 << 23);
  // Each block's place depends on the one before, so ask for memory early.
  constexpr size_t kBlocksAhead = 6;
  const auto prefetch = [&](size_t blocks) {
    __builtin_prefetch(
        bytes.data() +
        std::min(cursor.byte + blocks * kBlockSize, bytes.size() - 1));
  };
#pragma GCC unroll 6
  for (size_t blocks = 0; blocks < kBlocksAhead; ++blocks) prefetch(blocks);

  for (bool more = true; more && bytes.size() - cursor.byte >= kShortestBlock &&
                         cursor.line > -kSafeLine && cursor.line < kSafeLine;) {
    const uint8_t* data = bytes.data() + cursor.byte;
    const size_t size = bytes.size() - cursor.byte;
    prefetch(kBlocksAhead);
    const BitPlanes planes = make_planes(data, size);
    const Block block(planes);
    if (block.heads() == 0) break;

    // The last head's entry may be cut by the block's end, so it starts the
    // next.
    const int64_t units_left = (offset - cursor.address) / 2;
    int stop = LastOf(block.heads());
    more = stop > 0 && block.Units(Below(stop)) <= units_left;
    if (!more) stop = LastHeadWithin(block, units_left);
    cursor = {cursor.byte + stop, cursor.address + 2 * block.Units(Below(stop)),
              cursor.line + block.LineDelta(Below(stop))};
  }
  return cursor;
}

#if defined(__x86_64__) && defined(__GNUC__)
#define PLUMBLINE_HAVE_AVX2_PATH 1

/// Whether the processor and the system can run SkipWithAvx2.
bool CanRunAvx2();

Cursor SkipWithAvx2(std::span<const uint8_t> bytes, const Cursor& cursor,
                    int32_t offset);
#endif

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_BLOCK_SCAN_H_
