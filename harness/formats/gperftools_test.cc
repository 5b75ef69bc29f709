#include <gmock/gmock.h>

#include "harness/formats/formats.h"
#include "oracles/pprof/model.h"

namespace plumbline::harness {
namespace {

std::string CpuProfile(std::vector<uint64_t> words, size_t width = 8,
                       bool big_endian = false) {
  words.insert(words.begin(), {0, 3, 0, 10000, 0});
  std::string bytes;
  for (const uint64_t word : words) {
    for (size_t i = 0; i < width; ++i)
      bytes += static_cast<char>(word >> 8 * (big_endian ? width - 1 - i : i));
  }
  return bytes;
}

oracle::pprof::Profile Converted(std::string bytes) {
  EXPECT_FALSE(ConvertGperftools(bytes));
  return oracle::pprof::Decode(bytes, bytes.size()).profile;
}

TEST(Gperftools, IsReadInEachWordSizeAndByteOrder) {
  const oracle::pprof::Profile wanted = {
      .sample_types = {{"samples", "count"}, {"cpu", "nanoseconds"}},
      .mappings = {{0x4000, 0x5000, 0x1000, "/srv/my app"},
                   {0x1000, 0x2000, 0, "/lib/c.so.6"}},
      .locations = {{1, 0x4100}, {2, 0x1fff}, {0, 0x5000}},
      .samples = {{{0, 1}, {}, {5, 50'000'000}}, {{2}, {}, {2, 20'000'000}}},
      .period_type = {"cpu", "nanoseconds"},
      .period = 10'000'000};
  for (const size_t width : {4, 8}) {
    for (const bool big_endian : {false, true}) {
      const oracle::pprof::Profile got = Converted(
          CpuProfile({5, 2, 0x4100, 0x2000, 2, 1, 0x5000, 0, 1, 0}, width,
                     big_endian) +
          "build=/srv\n  1000-2000: /lib/c.so.6\n3000-4000 r--p 00000000 08:01 "
          "7   $build/my app\n"
          "4000-5000 r-xp 00001000 08:01 7   $build/my app\n");
      EXPECT_EQ(Render(got), Render(wanted)) << width << big_endian;
    }
  }
}

TEST(Gperftools, KeepsEveryFrameButALeafThatIsAlwaysThereTwice) {
  const auto last_stack = [](const std::vector<uint64_t>& words) {
    const auto profile = Converted(CpuProfile(words));
    return Map(profile.samples.back().locations,
               [&](size_t each) { return profile.locations[each].address; });
  };
  using testing::ElementsAre;
  EXPECT_THAT(last_stack({1, 3, 10, 91, 92, 1, 3, 30, 91, 92}),
              ElementsAre(30, 90, 91));
  EXPECT_THAT(last_stack({1, 2, 10, 91, 1, 3, 30, 30, 92}),
              ElementsAre(30, 29, 91));
  EXPECT_THAT(last_stack({1, 2, 10, 10, 1, 3, 30, 30, 92}),
              ElementsAre(30, 91));
}

TEST(Gperftools, DamageIsPlaced) {
  const auto error = [](std::string bytes) {
    return ConvertGperftools(bytes, {.max_records = 2}).value().message;
  };
  EXPECT_EQ(error(CpuProfile({1, 1, 5, 1, 2, 5})),
            "gperftools' sample 1 at byte 64: the file is cut short");
  EXPECT_EQ(error(CpuProfile({1, 0, 1, 0, 1, 0})),
            "gperftools' sample 2 at byte 72: it is past the limit on records");
  EXPECT_EQ(error(CpuProfile({1})),
            "gperftools' sample 0 at byte 40: the file is cut short");
  EXPECT_EQ(error(CpuProfile({uint64_t{1} << 40, 1, 5})),
            "gperftools' sample 0 at byte 40: its time overflows 64 bits");
}

}  // namespace
}  // namespace plumbline::harness
