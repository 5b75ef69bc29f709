// Every path gives the same answers, so no answer shows whether the fast one
// was taken, or gave up. These tests do.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "decoders/linetable/vector_scan.h"
#include "oracles/linetable/generator.h"
#include "plumbline/linetable.h"
#include "plumbline/plumbline.h"

namespace plumbline::linetable {
namespace {

namespace truth = oracle::linetable;

#ifdef __aarch64__
constexpr Path kFastest = Path::kNeon;
#else
constexpr Path kFastest = Path::kAvx2;
#endif

class Vectors : public testing::TestWithParam<int> {
 protected:
  // The compiler's own detection, not the decoder's.
  void SetUp() override {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
      return;
#endif
    if (kFastest == Path::kAvx2) GTEST_SKIP() << "this processor has no AVX2";
  }
};

// The answer for offset 0 is in a table's first two bytes. The scalar code
// stops there, but a vector is wider. So the table goes on into a page that
// nothing has touched, and the kernel says whether `look_up` did.
template <typename LookUp>
bool LoadsAVector(int python, LookUp look_up) {
  const size_t page = sysconf(_SC_PAGESIZE);
  auto* pages =
      static_cast<uint8_t*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(pages, 2 * page, MADV_NOHUGEPAGE);
  const std::span<uint8_t> bytes(pages + page - 2, 64);
  bytes[0] = 0x80;  // In every format, with the 0 after it: the first line.
  EXPECT_EQ(look_up(Table{FormatOf(python).value(), bytes, 7}), 7);
  unsigned char touched = 0;
  EXPECT_EQ(mincore(pages + page, page, &touched), 0);
  munmap(pages, 2 * page);
  return (touched & 1) != 0;
}

TEST_P(Vectors, TheCppApiTakesItUnlessToldNotTo) {
  EXPECT_EQ(DefaultPath(), kFastest);
  for (const Path path : {kFastest, Path::kScalar}) {
    const auto line = [&](const Table& table) {
      return LookupLine(table, 0, path).value;
    };
    const auto position = [&](const Table& table) {
      return Lookup(table, 0, path).value.line;
    };
    EXPECT_EQ(LoadsAVector(GetParam(), line), path == kFastest);
    EXPECT_EQ(LoadsAVector(GetParam(), position), path == kFastest);
  }
}

TEST_P(Vectors, TheCApiTakesIt) {
  EXPECT_TRUE(LoadsAVector(GetParam(), [](const Table& table) {
    int32_t line = 0;
    plumbline_lookup_line(GetParam(), table.bytes.data(), table.bytes.size(),
                          table.first_line, 0, &line);
    return line;
  }));
  EXPECT_TRUE(LoadsAVector(GetParam(), [](const Table& table) {
    plumbline_position position{};
    plumbline_lookup_position(GetParam(), table.bytes.data(),
                              table.bytes.size(), table.first_line, 0,
                              &position, nullptr);
    return position.line;
  }));
}

#if defined(__x86_64__) || defined(__aarch64__)

// Its line deltas fit a varint of one byte, and its other numbers one of two.
std::vector<truth::Run> OrdinaryRuns(int python, oracle::Random& random) {
  std::vector<truth::Run> runs(2 + random.Below(60));
  const auto below = [&](size_t bound) {
    return static_cast<int64_t>(random.Below(1 + random.Below(bound)));
  };
  int64_t line = 1;
  for (truth::Run& run : runs) {
    run.width = 2 + 2 * below(12);
    if (!truth::HasLnotab(python) && random.Below(8) == 0) continue;
    const int64_t step = random.Below(2) == 0 ? below(3) : below(32);
    line += truth::HasWordcode(python) && random.Below(4) == 0 ? -step : step;
    run.place = truth::Place{line};
    if (!truth::HasLocations(python)) continue;
    run.place->end_line = line;
    if (random.Below(8) == 0) continue;
    if (random.Below(8) == 0) run.place->end_line = line + below(2000);
    run.place->column = below(random.Below(8) == 0 ? 2000 : 100);
    run.place->end_column = *run.place->column + below(30);
  }
  return runs;
}

TEST_P(Vectors, LeavesOnlyTheLastBytesOfAnOrdinaryTableToTheScalarCode) {
  oracle::Random random(14);
  for (int round = 0; round < 300; ++round) {
    const auto bytes = Encode(GetParam(), 1, OrdinaryRuns(GetParam(), random));
    const Table table{FormatOf(GetParam()).value(), bytes};
    for (const auto& range : truth::ReadTable(GetParam(), bytes, 1).ranges) {
      if (range.start == range.end || !range.place) continue;
      const auto offset = static_cast<int32_t>(range.start);
      if (!truth::HasLocations(GetParam())) {
        ASSERT_EQ(internal::ScanPairsWithVectors(table, offset),
                  range.place->line);
      } else if (range.first_byte + 4 <= bytes.size()) {
        const auto scanned = internal::ScanBlocksWithVectors(bytes, offset / 2);
        ASSERT_TRUE(scanned.found);
        ASSERT_EQ(scanned.byte, range.first_byte);
      }
    }
  }
}

#endif

INSTANTIATE_TEST_SUITE_P(LineTable, Vectors,
                         testing::Values(207, 309, 310, 312));

}  // namespace
}  // namespace plumbline::linetable
