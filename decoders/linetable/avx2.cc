#include "vector_scan.h"

#ifdef PLUMBLINE_HAVE_AVX2_PATH

#include <cpuid.h>
#include <immintrin.h>

#include <cstring>

#define PLUMBLINE_AVX2 __attribute__((target("avx2,bmi,bmi2,lzcnt,popcnt")))

namespace plumbline::linetable::internal {
namespace {

// Loads the 32 bytes from `4 * first_lane` on, with zeros past `size`. Whole
// four-byte lanes come from a masked load, which does not touch the others; the
// last, partial lane comes from `tail`.
PLUMBLINE_AVX2 __m256i LoadPart(const uint8_t* data, size_t size,
                                int first_lane, uint32_t tail) {
  const __m256i lane = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
  const __m256i whole =
      _mm256_set1_epi32(static_cast<int>(size / 4) - first_lane);
  // As an integer, since the address may lie past the table when no lane is
  // read.
  const uintptr_t address = reinterpret_cast<uintptr_t>(data) + 4 * first_lane;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* lanes = reinterpret_cast<const int*>(address);
  const __m256i loaded =
      _mm256_maskload_epi32(lanes, _mm256_cmpgt_epi32(whole, lane));
  return _mm256_blendv_epi8(loaded, _mm256_set1_epi32(static_cast<int>(tail)),
                            _mm256_cmpeq_epi32(whole, lane));
}

// ---- Location tables.

struct MakePlanes {
  PLUMBLINE_AVX2 BitPlanes operator()(const uint8_t* data, size_t size) const {
    __m256i low;
    __m256i high;
    if (size >= kBlockSize) {
      low = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data));
      high = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data + 32));
    } else {
      static_assert(kShortestBlock >= 4);
      uint32_t last_four = 0;
      std::memcpy(&last_four, data + size - 4, 4);
      const auto tail =
          static_cast<uint32_t>(uint64_t{last_four} >> (32 - 8 * (size % 4)));
      low = LoadPart(data, size, 0, tail);
      high = LoadPart(data, size, 8, tail);
    }
    BitPlanes planes;
#pragma GCC unroll 8
    for (int k = 7; k >= 0; --k) {
      planes[k] = static_cast<uint32_t>(_mm256_movemask_epi8(low)) |
                  static_cast<Mask>(_mm256_movemask_epi8(high)) << 32;
      low = _mm256_add_epi8(low, low);
      high = _mm256_add_epi8(high, high);
    }
    return planes;
  }
};

// ---- Tables of pairs. Each 16-bit lane is a pair: a width, then a delta.
// Sixteen bytes sum to at most 4,080, so no lane overflows.

constexpr size_t kPairBlockSize = 32;

// `size` is even and not zero.
PLUMBLINE_AVX2 __m256i LoadPairs(const uint8_t* data, size_t size) {
  size = std::min(size, kPairBlockSize);
  uint16_t last_pair = 0;
  std::memcpy(&last_pair, data + size - 2, 2);
  return LoadPart(data, size, 0, last_pair * (size / 2 % 2));
}

// Each lane becomes the sum of itself and those before it.
PLUMBLINE_AVX2 __m256i RunningSums(__m256i lanes) {
  lanes = _mm256_add_epi16(lanes, _mm256_slli_si256(lanes, 2));
  lanes = _mm256_add_epi16(lanes, _mm256_slli_si256(lanes, 4));
  lanes = _mm256_add_epi16(lanes, _mm256_slli_si256(lanes, 8));
  // Those shifts stay within each half, so add the low half's sum to the high.
  const __m256i sums = _mm256_shuffle_epi8(lanes, _mm256_set1_epi16(0x0f0e));
  return _mm256_add_epi16(lanes, _mm256_permute2x128_si256(sums, sums, 0x08));
}

PLUMBLINE_AVX2 int Total(__m256i lanes) {
  __m128i sums = _mm_add_epi16(_mm256_castsi256_si128(lanes),
                               _mm256_extracti128_si256(lanes, 1));
  sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 8));
  sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 4));
  sums = _mm_add_epi16(sums, _mm_srli_si128(sums, 2));
  return static_cast<int16_t>(_mm_cvtsi128_si32(sums));
}

template <Format Which>
PLUMBLINE_AVX2 std::optional<int32_t> ScanPairs(const Table& table,
                                                int32_t offset) {
  if (table.bytes.empty()) return std::nullopt;
  for (Cursor at{0, 0, table.first_line}; IsFarFromOverflow(at);) {
    const uint8_t* data = table.bytes.data() + at.byte;
    const size_t size = table.bytes.size() - at.byte;
    const __m256i pairs = LoadPairs(data, size);
    const __m256i widths = _mm256_and_si256(pairs, _mm256_set1_epi16(0xff));
    __m256i deltas = Which == Format::kUnsignedLnotab
                         ? _mm256_srli_epi16(pairs, 8)
                         : _mm256_srai_epi16(pairs, 8);
    const __m256i no_line = _mm256_cmpeq_epi16(
        deltas, _mm256_set1_epi16(SignedDelta(kNoLineDelta)));
    if (Which == Format::kRanges) deltas = _mm256_andnot_si256(no_line, deltas);

    if (size > kPairBlockSize && at.address + Total(widths) <= offset) {
      at = {at.byte + kPairBlockSize, at.address + Total(widths),
            at.line + Total(deltas)};
      continue;
    }
    const __m256i target = _mm256_set1_epi16(static_cast<int16_t>(
        std::min<int64_t>(offset - at.address, INT16_MAX)));
    const __m256i ends = RunningSums(widths);
    __m256i later = _mm256_cmpgt_epi16(ends, target);
    if constexpr (Which == Format::kRanges) {
      // Here a pair's delta comes before its width, so the covering one counts.
      const __m256i ends_later = later;
      later = _mm256_cmpgt_epi16(_mm256_sub_epi16(ends, widths), target);
      const __m256i covering = _mm256_andnot_si256(later, ends_later);
      // It has no line, or there is none.
      if (_mm256_testc_si256(no_line, covering) != 0) break;
    }
    return static_cast<int32_t>(at.line +
                                Total(_mm256_andnot_si256(later, deltas)));
  }
  return std::nullopt;
}

constexpr bool HasAll(uint64_t value, uint64_t bits) {
  return (value & bits) == bits;
}

}  // namespace

__attribute__((target("xsave"))) bool CanRunVectors() {
  constexpr uint64_t kSavesVectorState = 6;
  struct {
    unsigned a = 0, b = 0, c = 0, d = 0;
  } basic, structured, extended;
  __get_cpuid(1, &basic.a, &basic.b, &basic.c, &basic.d);
  __get_cpuid_count(7, 0, &structured.a, &structured.b, &structured.c,
                    &structured.d);
  __get_cpuid(0x80000001, &extended.a, &extended.b, &extended.c, &extended.d);
  return HasAll(basic.c, bit_OSXSAVE | bit_POPCNT) &&
         HasAll(structured.b, bit_AVX2 | bit_BMI | bit_BMI2) &&
         HasAll(extended.c, bit_LZCNT) && HasAll(_xgetbv(0), kSavesVectorState);
}

PLUMBLINE_AVX2 __attribute__((flatten)) Hit ScanBlocksWithVectors(
    std::span<const uint8_t> bytes, Cursor& cursor, int32_t offset) {
  return ScanBlocks(bytes, cursor, offset, MakePlanes{});
}

PLUMBLINE_AVX2 __attribute__((flatten)) std::optional<int32_t>
ScanPairsWithVectors(const Table& table, int32_t offset) {
  if (table.format == Format::kRanges)
    return ScanPairs<Format::kRanges>(table, offset);
  return table.format == Format::kSignedLnotab
             ? ScanPairs<Format::kSignedLnotab>(table, offset)
             : ScanPairs<Format::kUnsignedLnotab>(table, offset);
}

}  // namespace plumbline::linetable::internal

#endif  // PLUMBLINE_HAVE_AVX2_PATH
