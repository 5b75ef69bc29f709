// An index is a Header; a bitmap with one bit per code unit, set where the
// answer changes; and the answers in order. Each word of the bitmap comes with
// the count of bits before it, so one popcount finds a unit's answer.
#include <algorithm>
#include <bit>
#include <cstring>

#include "plumbline/linetable_index.h"

namespace plumbline::linetable {
namespace {

struct Header {
  uint64_t error_byte = 0;
  int32_t first_line = 0;
  int32_t lowest_line = 0;
  uint32_t last_unit = 0;  ///< Of the last change. Later ones share its answer.
  uint8_t unit_shift = 1;  ///< 0 if an answer changes at an odd offset.
  uint8_t answer_size = 1;
  ErrorKind error_kind{};
};

struct Word {
  uint32_t changes = 0;
  uint32_t changes_before = 0;
};
constexpr uint32_t kUnitsPerWord = 32;

// A stored answer is a Status other than kFound, or this plus the line's
// distance from the lowest.
constexpr uint64_t kFirstLineCode =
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
  return WordPlace(header.last_unit) + sizeof(Word) +
         number * header.answer_size;
}

// Calls `visit(offset, answer)` wherever the answer changes, first at offset 0.
template <typename Visit>
void ForEachChange(const Table& table, Visit visit) {
  std::optional<Result<int32_t>> previous;
  const auto add = [&](int32_t offset, const Result<int32_t>& answer) {
    if (answer != previous) visit(static_cast<uint32_t>(offset), answer);
    previous = answer;
  };
  EntryReader reader(table);
  std::optional<int32_t> end = 0;
  while (const std::optional<Entry> entry = reader.Next()) {
    end = entry->end;
    if (end == entry->start) continue;
    add(entry->start,
        entry->position ? Result<int32_t>{Status::kFound, entry->position->line}
                        : Result<int32_t>{Status::kNoLine});
  }
  if (!end) return;
  add(*end, reader.error()
                ? Result<int32_t>{Status::kMalformed, 0, *reader.error()}
                : Result<int32_t>{Status::kNotCovered});
}

struct Plan {
  Header header;
  size_t size;
};

Plan MakePlan(const Table& table) {
  Header header{0, table.first_line, table.first_line};
  int32_t highest_line = table.first_line;
  size_t changes = 0;
  ForEachChange(table, [&](uint32_t offset, const Result<int32_t>& answer) {
    ++changes;
    if (offset % 2 != 0) header.unit_shift = 0;
    header.last_unit = offset;
    header.error_kind = answer.error.kind;
    header.error_byte = answer.error.byte;
    if (!answer.found()) return;
    header.lowest_line = std::min(header.lowest_line, answer.value);
    highest_line = std::max(highest_line, answer.value);
  });
  header.last_unit >>= header.unit_shift;
  const uint64_t largest =
      kFirstLineCode + (int64_t{highest_line} - header.lowest_line);
  header.answer_size = static_cast<uint8_t>((std::bit_width(largest) + 7) / 8);
  return {header, AnswerPlace(header, changes)};
}

}  // namespace

size_t Index::SizeFor(const Table& table) noexcept {
  return MakePlan(table).size;
}

std::optional<Index> Index::Build(const Table& table,
                                  std::span<uint8_t> storage) noexcept {
  const Plan plan = MakePlan(table);
  const Header& header = plan.header;
  if (storage.size() < plan.size) return std::nullopt;
  std::fill_n(storage.data(), plan.size, 0);
  std::memcpy(storage.data(), &header, sizeof header);

  uint32_t count = 0;
  size_t next_word = WordPlace(0);
  ForEachChange(table, [&](uint32_t offset, const Result<int32_t>& answer) {
    const uint32_t unit = offset >> header.unit_shift;
    for (; next_word <= WordPlace(unit); next_word += sizeof(Word)) {
      const Word empty{0, count};
      std::memcpy(&storage[next_word], &empty, sizeof empty);
    }
    Word word = Load<Word>(&storage[WordPlace(unit)]);
    word.changes |= 1U << unit % kUnitsPerWord;
    std::memcpy(&storage[WordPlace(unit)], &word, sizeof word);

    const uint64_t code =
        answer.found()
            ? kFirstLineCode + (int64_t{answer.value} - header.lowest_line)
            : static_cast<uint64_t>(answer.status);
    for (size_t i = 0; i < header.answer_size; ++i) {
      storage[AnswerPlace(header, count) + i] =
          static_cast<uint8_t>(code >> (8 * i));
    }
    ++count;
  });
  return Index(storage.data());
}

Result<int32_t> Index::LookupLine(int32_t offset) const noexcept {
  const auto header = Load<Header>(storage_);
  if (offset < 0) return {Status::kFound, header.first_line};
  const uint32_t unit = std::min(
      static_cast<uint32_t>(offset) >> header.unit_shift, header.last_unit);
  const auto word = Load<Word>(storage_ + WordPlace(unit));
  const uint32_t up_to_unit = word.changes
                              << (kUnitsPerWord - 1 - unit % kUnitsPerWord);
  const size_t changes = word.changes_before + std::popcount(up_to_unit);

  // The eight bytes that end with the answer: one load for any size of answer,
  // and the bitmap before the answers keeps it inside the storage.
  uint64_t code = Load<uint64_t>(storage_ + AnswerPlace(header, changes) - 8);
  if constexpr (std::endian::native == std::endian::big)
    code = __builtin_bswap64(code);
  code >>= 64 - 8 * header.answer_size;
  if (code >= kFirstLineCode) {
    return {Status::kFound,
            static_cast<int32_t>(header.lowest_line +
                                 static_cast<int64_t>(code - kFirstLineCode))};
  }
  const auto status = static_cast<Status>(code);
  if (status != Status::kMalformed) return {status};
  return {
      status, 0, {header.error_kind, static_cast<size_t>(header.error_byte)}};
}

}  // namespace plumbline::linetable
