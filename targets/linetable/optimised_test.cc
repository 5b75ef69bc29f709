// Checks that are too large for a sanitized build.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "oracles/linetable/generator.h"
#include "oracles/linetable/model.h"
#include "plumbline/linetable.h"
#include "plumbline/linetable_index.h"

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

  [[nodiscard]] std::span<uint8_t> First(size_t size) const {
    return {base_ + size_, size};
  }

 private:
  size_t size_;
  uint8_t* base_;
};

bool Same(const std::optional<Error>& error, const truth::Model& model) {
  if (!error) return !model.damage;
  return truth::Damage{Name(error->kind), error->byte} == model.damage;
}

bool LookupIsRight(const Table& table, const Index& index,
                   const truth::Model& model, int64_t at) {
  const auto offset = static_cast<int32_t>(at);
  const Result<Position> got = Lookup(table, offset);
  const Result<int32_t> line{got.status, got.value.line, got.error};
  if (LookupLine(table, offset) != line || index.LookupLine(offset) != line ||
      Lookup(table, offset, Path::kScalar) != got) {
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
  static std::vector<uint8_t> storage;
  storage.resize(48 + 40 * bytes.size());  // The documented bound.
  const Index index = Index::Build(table, storage).value();
  bool right = Same(Validate(table), model) &&
               LookupIsRight(table, index, model, 0) &&
               LookupIsRight(table, index, model, INT32_MAX);
  for (const truth::Range& range : model.ranges) {
    if (range.end == truth::kEndless || range.end == 0) continue;
    right = right && LookupIsRight(table, index, model, range.end - 1) &&
            LookupIsRight(table, index, model, range.end);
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

// Tables of three bytes are too short for the block scan. Here each comes
// between valid entries, in turn at a block's start, middle and end.
TEST(LineTable, EveryThreeBytesInsideABlockAreTheSameOnEveryPath) {
  if (DefaultPath() == Path::kScalar)
    GTEST_SKIP() << "this processor has only the scalar path";
  constexpr size_t kPlaces[] = {0, 10, 60, 62, 64};
  std::vector<uint8_t> buffer(128);
  for (uint32_t value = 0; value < 1U << 24; ++value) {
    const size_t place = kPlaces[value % 5];
    // After them, up to two bytes that finish a longer entry, and two heads.
    const size_t payload = value / 5 % 3;
    const std::span<uint8_t> bytes =
        std::span(buffer).first(place + 3 + payload + 2);
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = i >= place ? 2 : i % 2 == 0 ? 0xe8 : 3;
    for (size_t i = 0; i < 3; ++i)
      bytes[place + i] = static_cast<uint8_t>(value >> (8 * i));
    bytes[bytes.size() - 2] = 0xff;
    bytes[bytes.size() - 1] = 0xf8;
    const Table table{Format::kLocations, bytes};
    const auto offset = static_cast<int32_t>(place + value / 15 % 2 * 16);
    if (Lookup(table, offset) != Lookup(table, offset, Path::kScalar)) {
      FAIL() << "little-endian bytes " << std::hex << value;
    }
  }
}

// Each pair comes in turn in each of a block's sixteen lanes, and in the next
// block's first. Offsets are tried on both sides of every pair's end.
TEST(LineTable, EveryPairInsideABlockEqualsTheModel) {
  for (const int python : {207, 309, 310}) {
    for (uint32_t value = 0; value < 1U << 16; ++value) {
      std::vector<uint8_t> table(size_t{2} * (value % 17), 0xfe);
      table.insert(table.end(), {static_cast<uint8_t>(value),
                                 static_cast<uint8_t>(value >> 8)});
      table.insert(table.end(), size_t{2} * (value % 3), 2);
      ASSERT_TRUE(TableIsRight(python, table, 1)) << python << " " << value;
    }
  }
}

// A vector scan counts a block's code units in bytes. Here they pass 255.
TEST(LineTable, TheWidestBlocksEqualTheModel) {
  for (size_t wide = 0; wide <= 70; ++wide) {
    std::vector<uint8_t> table(wide, 0xff);
    for (int i = 0; i < 40; ++i)
      table.insert(table.end(), {static_cast<uint8_t>(0xe8 + wide % 8), 2});
    EXPECT_TRUE(TableIsRight(312, table, 1)) << wide;
  }
}

// The vector scans check for overflow only between their steps.
TEST(LineTable, TheLargestStepsOverflowWhereTheModelSays) {
  struct Step {
    int python;
    std::vector<uint8_t> entry;
    int32_t lines;
  };
  for (const Step& step :
       {Step{207, {255, 255}, 255}, Step{309, {255, 127}, 127},
        Step{309, {255, 128}, -128}, Step{310, {254, 127}, 127},
        Step{310, {254, 129}, -127}, Step{312, {0xef, 0x7e, 0x3f}, 2047},
        Step{312, {0xef, 0x7f, 0x3f}, -2047}}) {
    // Long enough to start far from the limit.
    const int32_t entries = (1 << 24) / std::abs(step.lines);
    std::vector<uint8_t> bytes;
    for (int32_t i = 0; i < entries + 100; ++i)
      bytes.insert(bytes.end(), step.entry.begin(), step.entry.end());
    const int32_t first_line =
        (step.lines > 0 ? INT32_MAX : INT32_MIN) - entries * step.lines;
    const Result<int32_t> last = LookupLine(
        {FormatOf(step.python).value(), bytes, first_line}, INT32_MAX);
    EXPECT_EQ(last.error,
              (Error{ErrorKind::kOverflow, entries * step.entry.size()}));
    EXPECT_TRUE(
        Same(last.error, truth::ReadTable(step.python, bytes, first_line)));
  }
}

// ASan does not see a masked load, but a guard page does.
TEST_P(EveryFormat, NoPathReadsOutsideATableOfAnyLength) {
  const GuardedPage page;
  oracle::Random random(231);
  for (int round = 0; round < 60; ++round) {
    const truth::Generated generated =
        Generate(GetParam(), truth::Scale::kPlausible, truth::Harm::kSometimes,
                 49, random);
    for (size_t size = 0; size <= std::min<size_t>(generated.table.size(), 200);
         ++size) {
      const std::span<uint8_t> table =
          round % 2 == 0 ? page.Last(size) : page.First(size);
      std::copy_n(generated.table.begin(), size, table.begin());
      ASSERT_TRUE(TableIsRight(GetParam(), table, generated.first_line))
          << round << " " << size;
    }
  }
}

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
