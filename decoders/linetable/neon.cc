#include "vector_scan.h"

#ifdef PLUMBLINE_HAVE_NEON_PATH

#include <arm_neon.h>

#include <array>
#include <cstring>

namespace plumbline::linetable::internal {
namespace {

/// Plane k is the bytes that have bit k set. Past the table's end, none has.
using BitPlanes = std::array<Mask, 8>;

// NEON cannot gather one bit of each byte, so this transposes the bits instead.
// Each step halves the planes in a vector, and doubles the bytes behind a lane.
struct TransposeBits {
  template <int kWidth>
  static uint8x16x2_t Interleave(uint8x16_t first, uint8x16_t second) {
    const uint8x16_t low = vdupq_n_u8(kWidth == 1   ? 0x55
                                      : kWidth == 2 ? 0x33
                                                    : 0x0f);
    return {{vbslq_u8(low, first, vshlq_n_u8(second, kWidth)),
             vbslq_u8(low, vshrq_n_u8(first, kWidth), second)}};
  }

  BitPlanes operator()(const uint8_t* data, size_t size) const {
    std::array<uint8_t, kBlockSize> padded;
    if (size < kBlockSize) {
      padded = {};
      data =
          static_cast<const uint8_t*>(std::memcpy(padded.data(), data, size));
    }
    // Lane i of vector j is byte 4i + j.
    const uint8x16x4_t bytes = vld4q_u8(data);
    const uint8x16x2_t front = Interleave<1>(bytes.val[0], bytes.val[1]);
    const uint8x16x2_t back = Interleave<1>(bytes.val[2], bytes.val[3]);
    const uint8x16x2_t even = Interleave<2>(front.val[0], back.val[0]);
    const uint8x16x2_t odd = Interleave<2>(front.val[1], back.val[1]);
    BitPlanes planes;
    for (int k = 0; k < 2; ++k) {
      const uint8x16x2_t whole =
          Interleave<4>(vuzp1q_u8(even.val[k], odd.val[k]),
                        vuzp2q_u8(even.val[k], odd.val[k]));
      vst1q_u64(&planes[2 * k], vreinterpretq_u64_u8(whole.val[0]));
      vst1q_u64(&planes[2 * k + 4], vreinterpretq_u64_u8(whole.val[1]));
    }
    return planes;
  }
};

// See ScanBlocks. Its sums count the bits of each plane.
class NeonScanner {
 public:
  void Load(const uint8_t* data, size_t size) {
    bit_ = TransposeBits()(data, size);
  }

  [[nodiscard]] Forms Sort() const {
    // A head is 1CCCCLLL. Codes 0 to 9 are short; the rest have bit 6 set.
    const Mask from_8 = bit_[7] & bit_[6];
    const Mask from_14 = from_8 & bit_[5] & bit_[4];
    const Mask code_12_or_13 = from_8 & bit_[5] & ~bit_[4];
    return {
        .heads = bit_[7],
        .one_line = (from_8 & ~bit_[5] & bit_[4]) | (code_12_or_13 & ~bit_[3]),
        .no_columns = code_12_or_13 & bit_[3],
        .long_form = from_14 & ~bit_[3],
        .no_line = from_14 & bit_[3],
        .continues = ~bit_[7] & bit_[6]};
  }

  [[nodiscard]] int Units(Mask among = ~Mask{0}) const {
    const Mask heads = bit_[7] & among;
    return Count(heads) + Weigh(heads, 0, 2);
  }

  // A bisection, with no branch to mispredict.
  int PassUpTo(int unit) {
    int byte = 0;
#pragma GCC unroll 6
    for (int step = kBlockSize / 2; step > 0; step /= 2)
      byte += step & -static_cast<int>(Units(Below(byte + step)) <= unit);
    PassOver(byte + 1);
    return byte;
  }

  void PassOver(int end) {
    const Forms is = Sort();
    const Mask one_line = is.one_line & Below(end);
    // A delta is 0MVVVVVS: more follows, five bits, the sign. Then 00VVVVVV.
    const Mask first = ((is.no_columns | is.long_form) & Below(end)) << 1;
    const Mask second = (first & is.continues) << 1;
    lines_ += Count(one_line & bit_[3]) + 2 * Count(one_line & bit_[5]) +
              SignedSum(first, 1, bit_[0]);
    if (second != 0) lines_ += 32 * SignedSum(second, 0, bit_[0] << 1);
  }

  [[nodiscard]] int Lines() const { return lines_; }

 private:
  static int Count(Mask mask) { return std::popcount(mask); }
  static Mask Below(int byte) { return (Mask{1} << byte) - 1; }

  // Sums bits `low` to `high` of `bytes`, flipped in the bytes of `flip`.
  [[nodiscard]] PLUMBLINE_INLINE int Weigh(Mask bytes, int low, int high,
                                           Mask flip = 0) const {
    int sum = 0;
#pragma GCC unroll 6
    for (int k = high; k >= low; --k)
      sum = 2 * sum + Count(bytes & (bit_[k] ^ flip));
    return sum;
  }

  // As in two's complement, -v is v's bits flipped, less the largest value.
  [[nodiscard]] PLUMBLINE_INLINE int SignedSum(Mask bytes, int low,
                                               Mask negative) const {
    return Weigh(bytes, low, 5, negative) -
           Count(bytes & negative) * (63 >> low);
  }

  BitPlanes bit_;
  int lines_ = 0;
};

// Passes over the blocks of 16 pairs that end at or before `offset`.
Cursor SkipPairs(const Table& table, int32_t offset) {
  constexpr size_t kPairBlockSize = 32;
  Cursor at{0, 0, table.first_line};
  while (table.bytes.size() - at.byte >= kPairBlockSize &&
         IsFarFromOverflow(at)) {
    const uint8x16x2_t pairs = vld2q_u8(table.bytes.data() + at.byte);
    const int64_t end = at.address + vaddlvq_u8(pairs.val[0]);
    if (end > offset) break;
    uint8x16_t deltas = pairs.val[1];
    if (table.format == Format::kRanges)
      deltas = vbicq_u8(deltas, vceqq_u8(deltas, vdupq_n_u8(kNoLineDelta)));
    const int moved = table.format == Format::kUnsignedLnotab
                          ? int{vaddlvq_u8(deltas)}
                          : int{vaddlvq_s8(vreinterpretq_s8_u8(deltas))};
    at = {at.byte + kPairBlockSize, end, at.line + moved};
  }
  return at;
}

}  // namespace

bool CanRunVectors() { return true; }

__attribute__((flatten)) Scanned ScanBlocksWithVectors(
    std::span<const uint8_t> bytes, int32_t unit) {
  return ScanBlocks<NeonScanner>(bytes, unit);
}

std::optional<int32_t> ScanPairsWithVectors(const Table& table,
                                            int32_t offset) {
  Cursor at = SkipPairs(table, offset);
  if (!IsFarFromOverflow(at)) return std::nullopt;
  // The answer is in the next 16 pairs, if there is one.
  const bool is_lnotab = table.format != Format::kRanges;
  for (; at.byte < table.bytes.size(); at.byte += 2) {
    at.address += table.bytes[at.byte];
    if (is_lnotab && at.address > offset) break;
    const uint8_t delta = table.bytes[at.byte + 1];
    const bool has_line = is_lnotab || delta != kNoLineDelta;
    at.line += has_line ? LnotabDelta(table.format, delta) : 0;
    if (at.address > offset)
      return has_line ? std::optional(static_cast<int32_t>(at.line))
                      : std::nullopt;
  }
  return is_lnotab ? std::optional(static_cast<int32_t>(at.line))
                   : std::nullopt;
}

}  // namespace plumbline::linetable::internal

#endif  // PLUMBLINE_HAVE_NEON_PATH
