#include <gmock/gmock.h>

#include "harness/subjects/pprof/other_formats.h"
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

// The samples and addresses are those that `go tool pprof -raw` shows.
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
      oracle::pprof::Profile got = Converted(
          CpuProfile({5, 2, 0x4100, 0x2000, 2, 2, 0x5000, 0x5000, 0, 1, 0},
                     width, big_endian) +
          "build=/srv\n  1000-2000: /lib/c.so.6\n3000-4000 r--p 00000000 08:01 "
          "7   $build/my app\n"
          "4000-5000 r-xp 00001000 08:01 7   $build/my app\n");
      got.drop_frames.clear();
      EXPECT_EQ(Render(got), Render(wanted)) << width << big_endian;
    }
  }
}

TEST(Gperftools, LosesTheFramesOfASignalHandler) {
  const auto profile = Converted(
      CpuProfile({1, 5, 10, 91, 92, 93, 21, 1, 5, 30, 91, 92, 93, 41}));
  std::vector<uint64_t> stack;
  for (const size_t each : profile.samples.at(1).locations)
    stack.push_back(profile.locations[each].address);
  EXPECT_THAT(stack, testing::ElementsAre(30, 92, 40));
}

TEST(Gperftools, DamageIsPlaced) {
  const auto error = [](std::string bytes) {
    return ConvertGperftools(bytes).value().message;
  };
  EXPECT_EQ(error(CpuProfile({1, 1, 5, 1, 2, 5})),
            "gperftools' sample 1 at byte 64: the file is cut short");
  EXPECT_EQ(error(CpuProfile({1})),
            "gperftools' sample 0 at byte 40: the file is cut short");
  EXPECT_EQ(error(CpuProfile({uint64_t{1} << 40, 1, 5})),
            "gperftools' sample 0 at byte 40: its time overflows 64 bits");
}

}  // namespace
}  // namespace plumbline::harness
