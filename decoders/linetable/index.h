// An index's layout, and the lookup, which is inline for the same reason as
// those of lookup.h.
//
// An index is a Header and an array of answers, one for each code unit. Where
// that would take too much room, or an answer changes inside a unit, it has
// only the answers that differ from the one before, and ahead of them a bitmap
// of their units. Each word of the bitmap comes with the count of bits before
// it, so one popcount finds an answer's number. Last come eight bytes that say
// where in the table its error is, if it has one.
#ifndef DECODERS_LINETABLE_INDEX_H_
#define DECODERS_LINETABLE_INDEX_H_

#include <algorithm>
#include <bit>
#include <cstring>

#include "plumbline/linetable.h"

namespace plumbline::linetable::internal {

struct Header {
  uint64_t answer_mask = 0;
  int32_t first_line = 0;
  uint32_t line_base = 0;  ///< An answer plus this is its line, modulo 2^32.
  uint32_t last_unit = 0;  ///< Of the last change. Later ones share its answer.
  uint8_t unit_shift = 1;  ///< 0 if an answer changes at an odd offset.
  uint8_t answer_size = 1;
  bool has_bitmap = false;
  ErrorKind error_kind{};
};

struct Word {
  uint32_t changes = 0;
  uint32_t changes_before = 0;
};
inline constexpr uint32_t kUnitsPerWord = 32;

/// A stored answer is a Status other than kFound, or this plus the line's
/// distance from the lowest.
inline constexpr uint64_t kFirstLineCode =
    static_cast<uint64_t>(Status::kMalformed) + 1;

template <typename T>
T Load(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

constexpr size_t WordPlace(uint32_t unit) {
  return sizeof(Header) + size_t{unit} / kUnitsPerWord * sizeof(Word);
}

constexpr size_t AnswerPlace(const Header& header, size_t number) {
  return (header.has_bitmap ? WordPlace(header.last_unit) + sizeof(Word)
                            : sizeof(Header)) +
         number * header.answer_size;
}

/// Returns the size of the table's index, and writes it if `storage` has room.
size_t BuildIndex(const Table& table, std::span<uint8_t> storage);

[[gnu::always_inline]] inline size_t PlaceInArray(const Header& header,
                                                  uint32_t offset) {
  return AnswerPlace(header, std::min(offset / 2, header.last_unit));
}

[[gnu::always_inline]] inline size_t PlaceByBitmap(const uint8_t* index,
                                                   uint32_t offset) {
  const auto header = Load<Header>(index);
  const uint32_t unit = std::min(offset >> header.unit_shift, header.last_unit);
  const auto word = Load<Word>(index + WordPlace(unit));
  const uint32_t up_to_unit = word.changes
                              << (kUnitsPerWord - 1 - unit % kUnitsPerWord);
  return AnswerPlace(header,
                     word.changes_before + std::popcount(up_to_unit) - 1);
}

[[gnu::always_inline]] inline Result<int32_t> AnswerAt(const uint8_t* index,
                                                       size_t place) {
  const auto header = Load<Header>(index);
  // One load serves any size of answer, as eight bytes follow the last.
  auto code = Load<uint64_t>(index + place);
  if constexpr (std::endian::native == std::endian::big)
    code = __builtin_bswap64(code);
  code &= header.answer_mask;
  if (code >= kFirstLineCode) [[likely]]
    return {Status::kFound, static_cast<int32_t>(header.line_base + code)};
  const auto status = static_cast<Status>(code);
  if (status != Status::kMalformed) return {status};
  // Only the last answer can be an error.
  const auto byte = Load<uint64_t>(index + place + header.answer_size);
  return {status, 0, {header.error_kind, static_cast<size_t>(byte)}};
}

[[gnu::always_inline]] inline Result<int32_t> LookupInIndex(
    const uint8_t* index, int32_t offset) {
  const auto header = Load<Header>(index);
  if (offset < 0) [[unlikely]]
    return {Status::kFound, header.first_line};
  // Two calls, as one would cost the array's lookup three more instructions.
  if (!header.has_bitmap) [[likely]]
    return AnswerAt(index, PlaceInArray(header, offset));
  return AnswerAt(index, PlaceByBitmap(index, offset));
}

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_INDEX_H_
