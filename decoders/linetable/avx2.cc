#include "vector_scan.h"

#ifdef PLUMBLINE_HAVE_AVX2_PATH

#include <cpuid.h>
#include <immintrin.h>

#include <array>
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

PLUMBLINE_AVX2 __m256i Each(int byte) {
  return _mm256_set1_epi8(static_cast<char>(byte));
}

PLUMBLINE_AVX2 __m256i LoadHalf(const uint8_t* data) {
  return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(data));
}

// Of the 32-bit lanes 0, 2, 4 and 6.
PLUMBLINE_AVX2 int SumOfEvens(__m256i lanes) {
  const __m128i sums = _mm_add_epi32(_mm256_castsi256_si128(lanes),
                                     _mm256_extracti128_si256(lanes, 1));
  return _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_si128(sums, 8)));
}

// Twice a line delta is `low` + 64 * `high`.
struct Deltas {
  __m256i low;
  __m256i high;
};

// Half a block. Each method gives a value for each byte.
struct Half {
  // A head is 1CCCCLLL. This is CCCCLLL, and 0 for a payload.
  [[nodiscard]] PLUMBLINE_AVX2 __m256i Fields() const {
    return _mm256_subs_epu8(bytes, Each(kHeadBit));
  }

  [[nodiscard]] PLUMBLINE_AVX2 __m256i Units() const {
    return _mm256_sub_epi8(Fields() & Each(7),
                           _mm256_cmpgt_epi8(Each(0), bytes));
  }

  // Each of the codes 10 to 15 has a value, and any other byte has 0.
  template <char... kValues>
  [[nodiscard]] PLUMBLINE_AVX2 __m256i ByCode() const {
    static_assert(kOneLineCode + sizeof...(kValues) == 16);
    static constexpr char kTable[16] = {0, 0, 0, 0, 0,         0,
                                        0, 0, 0, 0, kValues...};
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_loadu_si128(
                                   reinterpret_cast<const __m128i*>(kTable))),
                               _mm256_srli_epi16(Fields(), 3) & Each(15));
  }

  [[nodiscard]] PLUMBLINE_AVX2 __m256i HasDelta() const {
    return ByCode<0, 0, 0, kYes, kYes, 0>();
  }

  [[nodiscard]] PLUMBLINE_AVX2 __m256i UnitsBefore() const {
    __m256i sums = Units();
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 1));
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 2));
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 4));
    sums = _mm256_add_epi8(sums, _mm256_slli_si256(sums, 8));
    // Those shifts stay within 16 bytes, so add the first 16 to the rest.
    const __m256i last = _mm256_shuffle_epi8(sums, Each(15));
    return _mm256_add_epi8(_mm256_sub_epi8(sums, Units()),
                           _mm256_permute2x128_si256(last, last, 0x08));
  }

  // Of the heads in `taken`. `later` is the 32 bytes from the middle on.
  [[nodiscard]] PLUMBLINE_AVX2 Deltas DeltasOf(__m256i taken,
                                               __m256i later) const {
    // A delta is 0MVVVVVS: more follows, five bits, the sign. Then 00VVVVVV. A
    // one-line form's is in its code, and is given the same shape.
    const __m256i first = (_mm256_alignr_epi8(later, bytes, 1) & HasDelta()) |
                          ByCode<0, 2, 4, 0, 0, 0>();
    const __m256i second = _mm256_alignr_epi8(later, bytes, 2) &
                           _mm256_cmpgt_epi8(first, Each(63));
    const __m256i sign = (_mm256_slli_epi16(first, 7) | Each(1)) & taken;
    return {_mm256_sign_epi8(first & Each(62), sign),
            _mm256_sign_epi8(second, sign)};
  }

  static constexpr char kYes = static_cast<char>(-1);
  __m256i bytes;
};

// See ScanBlocks.
class Avx2Scanner {
 public:
  PLUMBLINE_AVX2 void Load(const uint8_t* data, size_t size) {
    if (size >= kBlockSize) {
      front_ = {LoadHalf(data)};
      back_ = {LoadHalf(data + 32)};
      return;
    }
    static_assert(kShortestBlock >= 4);
    uint32_t last_four = 0;
    std::memcpy(&last_four, data + size - 4, 4);
    const auto tail =
        static_cast<uint32_t>(uint64_t{last_four} >> (32 - 8 * (size % 4)));
    front_ = {LoadPart(data, size, 0, tail)};
    back_ = {LoadPart(data, size, 8, tail)};
  }

  [[nodiscard]] PLUMBLINE_AVX2 Forms Sort() const {
    constexpr char kYes = Half::kYes;
    // Each mask costs as much as six other steps, so two tell three forms.
    const Mask has_delta = MaskOf(front_.HasDelta(), back_.HasDelta());
    const Mask has_columns = WithCode<kYes, kYes, kYes, 0, kYes, 0>();
    return {.heads = MaskOf(front_.bytes, back_.bytes),
            .one_line = has_columns & ~has_delta,
            .no_columns = has_delta & ~has_columns,
            .long_form = has_delta & has_columns,
            .no_line = WithCode<0, 0, 0, 0, 0, kYes>(),
            .continues = MaskOf(_mm256_cmpgt_epi8(front_.bytes, Each(63)),
                                _mm256_cmpgt_epi8(back_.bytes, Each(63)))};
  }

  [[nodiscard]] PLUMBLINE_AVX2 int Units() const {
    const __m256i lengths =
        _mm256_add_epi8(front_.Fields() & Each(7), back_.Fields() & Each(7));
    return SumOfEvens(_mm256_sad_epu8(lengths, Each(0))) +
           std::popcount(MaskOf(front_.bytes, back_.bytes));
  }

  PLUMBLINE_AVX2 void PassOver(int end) {
    static constexpr auto kOnesThenZeros = [] {
      std::array<uint8_t, 2 * kBlockSize> all{};
      std::fill_n(all.begin(), kBlockSize, 0xff);
      return all;
    }();
    const uint8_t* taken = &kOnesThenZeros[kBlockSize - end];
    Take(LoadHalf(taken), LoadHalf(taken + 32));
  }

  PLUMBLINE_AVX2 int PassUpTo(int unit) {
    const __m256i front = front_.UnitsBefore();
    const __m256i all_of_front = _mm256_permute4x64_epi64(
        _mm256_shuffle_epi8(_mm256_adds_epu8(front, front_.Units()), Each(15)),
        0xff);
    const __m256i back = _mm256_adds_epu8(back_.UnitsBefore(), all_of_front);
    const __m256i in_front =
        _mm256_cmpeq_epi8(_mm256_min_epu8(front, Each(unit)), front);
    const __m256i in_back =
        _mm256_cmpeq_epi8(_mm256_min_epu8(back, Each(unit)), back);
    Take(in_front, in_back);
    return LastOf(MaskOf(in_front, in_back));
  }

  [[nodiscard]] PLUMBLINE_AVX2 int Lines() const {
    return SumOfEvens(_mm256_add_epi32(twice_lines_,
                                       _mm256_srli_epi64(twice_lines_, 32))) >>
           1;
  }

 private:
  PLUMBLINE_AVX2 void Take(__m256i in_front, __m256i in_back) {
    const Deltas front = front_.DeltasOf(
        in_front, _mm256_permute2x128_si256(front_.bytes, back_.bytes, 0x21));
    const Deltas back = back_.DeltasOf(
        in_back, _mm256_permute2x128_si256(back_.bytes, back_.bytes, 0x81));
    const __m256i pairs = _mm256_add_epi16(
        _mm256_maddubs_epi16(Each(1), _mm256_add_epi8(front.low, back.low)),
        _mm256_maddubs_epi16(Each(64), _mm256_add_epi8(front.high, back.high)));
    twice_lines_ = _mm256_add_epi32(
        twice_lines_, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }

  // The bytes that have their top bit set.
  PLUMBLINE_AVX2 static Mask MaskOf(__m256i front, __m256i back) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(front)) |
           static_cast<Mask>(_mm256_movemask_epi8(back)) << 32;
  }

  template <char... kValues>
  [[nodiscard]] PLUMBLINE_AVX2 Mask WithCode() const {
    return MaskOf(front_.ByCode<kValues...>(), back_.ByCode<kValues...>());
  }

  Half front_;
  Half back_;
  __m256i twice_lines_{};  // Summed only at the end.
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

PLUMBLINE_AVX2 __attribute__((flatten)) Scanned ScanBlocksWithVectors(
    std::span<const uint8_t> bytes, int32_t unit) {
  return ScanBlocks<Avx2Scanner>(bytes, unit);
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
