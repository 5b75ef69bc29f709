#include "vector_scan.h"

#ifdef PLUMBLINE_HAVE_NEON_PATH

#include <arm_neon.h>

#include <cstring>

namespace plumbline::linetable::internal {
namespace {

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

Hit ScanBlocksWithVectors(std::span<const uint8_t> bytes, Cursor& cursor,
                          int32_t offset) {
  return ScanBlocks(bytes, cursor, offset, TransposeBits{});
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
