#include "index.h"

#include "plumbline/linetable_index.h"

namespace plumbline::linetable {
namespace internal {
namespace {

// Calls `visit(offset, answer)` wherever the answer changes, first at offset 0.
template <typename Visit>
void ForEachChange(const Table& table, Visit visit) {
  std::optional<Result<int32_t>> previous;
  const auto add = [&](int32_t offset, const Result<int32_t>& answer) {
    // An error comes last, so two are never compared.
    if (!previous || answer.status != previous->status ||
        answer.value != previous->value) {
      visit(static_cast<uint32_t>(offset), answer);
    }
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
  uint64_t error_byte;
  size_t size;
};

Plan MakePlan(const Table& table) {
  Header header{0, table.first_line};
  uint64_t error_byte = 0;
  int32_t lowest_line = table.first_line;
  int32_t highest_line = table.first_line;
  size_t changes = 0;
  ForEachChange(table, [&](uint32_t offset, const Result<int32_t>& answer) {
    ++changes;
    if (offset % 2 != 0) header.unit_shift = 0;
    header.last_unit = offset;
    header.error_kind = answer.error.kind;
    error_byte = answer.error.byte;
    if (!answer.found()) return;
    lowest_line = std::min(lowest_line, answer.value);
    highest_line = std::max(highest_line, answer.value);
  });
  header.last_unit >>= header.unit_shift;
  const uint64_t largest =
      kFirstLineCode + (int64_t{highest_line} - lowest_line);
  header.answer_size = static_cast<uint8_t>((std::bit_width(largest) + 7) / 8);
  header.answer_mask = (uint64_t{1} << 8 * header.answer_size) - 1;
  header.line_base = static_cast<uint32_t>(lowest_line - kFirstLineCode);

  // The bound that Index::SizeFor promises. The bitmap always keeps within it.
  const uint64_t most = 48 + uint64_t{40} * table.bytes.size();
  const uint64_t units = uint64_t{header.last_unit} + 1;
  header.has_bitmap =
      header.unit_shift == 0 ||
      sizeof(Header) + units * header.answer_size + sizeof error_byte > most;
  return {header, error_byte,
          AnswerPlace(header, header.has_bitmap ? changes : units) +
              sizeof error_byte};
}

// Fills the storage from the changes, which come in order.
class Writer {
 public:
  Writer(const Header& header, uint8_t* index)
      : header_(header), index_(index) {
    std::memcpy(index, &header, sizeof header);
  }

  void Add(uint32_t offset, const Result<int32_t>& answer) {
    const uint32_t unit = offset >> header_.unit_shift;
    if (header_.has_bitmap) {
      Mark(unit);
    } else {
      while (answers_ < unit) Append();
    }
    const auto above_lowest = static_cast<uint32_t>(
        answer.value - header_.line_base - kFirstLineCode);
    code_ = answer.found() ? kFirstLineCode + above_lowest
                           : static_cast<uint64_t>(answer.status);
    Append();
  }

 private:
  void Mark(uint32_t unit) {
    for (; next_word_ <= WordPlace(unit); next_word_ += sizeof(Word)) {
      const Word empty{0, answers_};
      std::memcpy(index_ + next_word_, &empty, sizeof empty);
    }
    Word word = Load<Word>(index_ + WordPlace(unit));
    word.changes |= 1U << unit % kUnitsPerWord;
    std::memcpy(index_ + WordPlace(unit), &word, sizeof word);
  }

  void Append() {
    uint8_t* answer = index_ + AnswerPlace(header_, answers_++);
    for (size_t i = 0; i < header_.answer_size; ++i)
      answer[i] = static_cast<uint8_t>(code_ >> (8 * i));
  }

  Header header_;
  uint8_t* index_;
  size_t next_word_ = WordPlace(0);
  uint32_t answers_ = 0;
  uint64_t code_ = 0;
};

}  // namespace

size_t BuildIndex(const Table& table, std::span<uint8_t> storage) {
  const Plan plan = MakePlan(table);
  if (plan.size <= storage.size()) {
    Writer writer(plan.header, storage.data());
    ForEachChange(table, [&](uint32_t offset, const Result<int32_t>& answer) {
      writer.Add(offset, answer);
    });
    std::memcpy(&storage[plan.size - sizeof plan.error_byte], &plan.error_byte,
                sizeof plan.error_byte);
  }
  return plan.size;
}

}  // namespace internal

size_t Index::SizeFor(const Table& table) noexcept {
  return internal::BuildIndex(table, {});
}

std::optional<Index> Index::Build(const Table& table,
                                  std::span<uint8_t> storage) noexcept {
  if (internal::BuildIndex(table, storage) > storage.size())
    return std::nullopt;
  return Index(storage.data());
}

Result<int32_t> Index::LookupLine(int32_t offset) const noexcept {
  return internal::LookupInIndex(storage_, offset);
}

}  // namespace plumbline::linetable
