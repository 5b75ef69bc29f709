#include "block_scan.h"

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

constexpr bool HasAll(uint64_t value, uint64_t bits) {
  return (value & bits) == bits;
}

}  // namespace

__attribute__((target("xsave"))) bool CanRunAvx2() {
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

PLUMBLINE_AVX2 __attribute__((flatten)) Cursor SkipWithAvx2(
    std::span<const uint8_t> bytes, const Cursor& cursor, int32_t offset) {
  return SkipBlocks(bytes, cursor, offset, MakePlanes{});
}

}  // namespace plumbline::linetable::internal

#endif  // PLUMBLINE_HAVE_AVX2_PATH
