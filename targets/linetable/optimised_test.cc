// Checks that are too large for a sanitized build.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "oracles/linetable/model.h"
#include "plumbline/linetable.h"

namespace plumbline::linetable {
namespace {

namespace truth = oracle::linetable;

/// A page between two that fault.
class GuardedPage {
 public:
  GuardedPage()
      : size_(sysconf(_SC_PAGESIZE)),
        base_(static_cast<uint8_t*>(mmap(nullptr, 3 * size_, PROT_NONE,
                                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    mprotect(base_ + size_, size_, PROT_READ | PROT_WRITE);
  }
  GuardedPage(const GuardedPage&) = delete;
  GuardedPage& operator=(const GuardedPage&) = delete;
  ~GuardedPage() { munmap(base_, 3 * size_); }

  [[nodiscard]] std::span<uint8_t> Last(size_t size) const {
    return {base_ + 2 * size_ - size, size};
  }

 private:
  size_t size_;
  uint8_t* base_;
};

bool Same(const std::optional<Error>& error, const truth::Model& model) {
  if (!error) return !model.damage;
  return truth::Damage{Name(error->kind), error->byte} == model.damage;
}

bool LookupIsRight(const Table& table, const truth::Model& model, int64_t at) {
  const auto offset = static_cast<int32_t>(at);
  const Result<Position> got = Lookup(table, offset);
  if (LookupLine(table, offset) !=
      Result<int32_t>{got.status, got.value.line, got.error}) {
    return false;
  }
  const truth::Range* range = model.Find(offset);
  if (range == nullptr) {
    return model.damage
               ? got.status == Status::kMalformed && Same(got.error, model)
               : got.status == Status::kNotCovered;
  }
  if (!range->place) return got.status == Status::kNoLine;
  const Position& p = got.value;
  return got.found() && truth::Place{p.line, p.end_line, p.column,
                                     p.end_column} == range->place;
}

bool TableIsRight(int python, std::span<const uint8_t> bytes,
                  int32_t first_line) {
  const Table table{FormatOf(python).value(), bytes, first_line};
  const truth::Model model = truth::ReadTable(python, bytes, first_line);
  bool right = Same(Validate(table), model) && LookupIsRight(table, model, 0) &&
               LookupIsRight(table, model, INT32_MAX);
  for (const truth::Range& range : model.ranges) {
    if (range.end == truth::kEndless || range.end == 0) continue;
    right = right && LookupIsRight(table, model, range.end - 1) &&
            LookupIsRight(table, model, range.end);
  }
  return right;
}

class EveryFormat : public testing::TestWithParam<int> {};

TEST_P(EveryFormat, EveryTableOfUpToThreeBytesEqualsTheModel) {
  const GuardedPage page;
  size_t checked = 0;
  for (size_t size = 0; size <= 3; ++size) {
    const std::span<uint8_t> table = page.Last(size);
    for (uint32_t value = 0; value < 1U << (8 * size); ++value, ++checked) {
      for (size_t i = 0; i < size; ++i)
        table[i] = static_cast<uint8_t>(value >> (8 * i));
      if (!TableIsRight(GetParam(), table, 1) ||
          (size < 3 && !(TableIsRight(GetParam(), table, INT32_MAX) &&
                         TableIsRight(GetParam(), table, INT32_MIN)))) {
        FAIL() << "size " << size << ", little-endian bytes " << std::hex
               << value;
      }
    }
  }
  EXPECT_EQ(checked, 16'843'009U);
}

INSTANTIATE_TEST_SUITE_P(LineTable, EveryFormat,
                         testing::Values(207, 309, 310, 312));

TEST(LineTable, AnAddressPast32BitsIsAnOverflow) {
  // 2^27 entries of 16 bytes of code end at 2^31.
  const std::vector<uint8_t> locations(size_t{1} << 27, 0xff);
  const Error last{ErrorKind::kOverflow, locations.size() - 1};
  EXPECT_EQ(LookupLine({Format::kLocations, locations}, INT32_MAX).error, last);
  EXPECT_EQ(LookupLine({Format::kLocations, locations}, INT32_MAX - 16).status,
            Status::kNoLine);

  // So do 2^24 pairs of 128.
  std::vector<uint8_t> pairs(size_t{1} << 25);
  for (size_t i = 0; i < pairs.size(); i += 2) pairs[i] = 128;
  const Error last_pair{ErrorKind::kOverflow, pairs.size() - 2};
  EXPECT_EQ(LookupLine({Format::kRanges, pairs}, INT32_MAX).error, last_pair);
  EXPECT_EQ(Validate({Format::kRanges, pairs}), last_pair);
  EXPECT_EQ(Validate({Format::kSignedLnotab, pairs}), last_pair);
  EXPECT_TRUE(LookupLine({Format::kSignedLnotab, pairs}, INT32_MAX).found());
}

}  // namespace
}  // namespace plumbline::linetable
