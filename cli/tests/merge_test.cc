// merge, run as a user would.

#include <algorithm>

#include "cli/tests/run_plumbline.h"
#include "harness/formats/profile_files.h"

namespace plumbline::cli {
namespace {

class Merge : public InShell {
 protected:
  Merge() {
    Must(
        R"(for p in cpu cpu_unsplit mutex; do cp "$GO"/go126_$p.pb.gz $p; done)");
  }
  pprof::Profile Load(const char* name) {
    return harness::LoadProfile(Path(name));
  }
  // Saves them as "a" and "b", and merges those.
  Outcome Sum(const pprof::Profile& a, const pprof::Profile& b,
              const std::string& words = "-o -") {
    harness::SaveProfile(a, Path("a"));
    harness::SaveProfile(b, Path("b"));
    return Plumbline("merge a b " + words);
  }
};

TEST_F(Merge, GivesTheSameBytesInAnyOrderAndAgain) {
  const Outcome sum = Plumbline("merge cpu cpu_unsplit -o -");
  // `go tool pprof -proto -symbolize=none` gives these counts.
  EXPECT_SAYS(sum, 0, "200 samples, 635 Locations");
  EXPECT_EQ(Plumbline("merge cpu_unsplit cpu -o -").output, sum.output);
  EXPECT_EQ(Plumbline("merge - -o -", sum.output).output, sum.output);
}

TEST_F(Merge, LeavesTheOutputAloneWhenItRefuses) {
  Put("out", "kept");
  EXPECT_SAYS(Plumbline("merge cpu mutex -o out"), 2,
              "[contentions/count, delay/nanoseconds] cannot be merged with "
              "[samples/count, cpu/nanoseconds] of cpu");
  EXPECT_SAYS(Shell("head -c99 cpu | plumbline merge cpu - -o out"), 2,
              "cut short");
  EXPECT_EQ(Contents("out"), "kept");
}

// Small files are merged by several threads, and the others afterwards.
TEST_F(Merge, AddsEachOfManyInputsOnceWhateverItsKind) {
  pprof::Profile expected = Load("cpu");
  ASSERT_FALSE(Normalize(expected));
  pprof::Profile padded = expected;
  padded.strings.emplace_back(size_t{2} << 20, 'x');
  harness::SaveProfile(padded, Path("large"));
  const std::string many = Join(Words(37, "cpu"), " ");
  EXPECT_SAYS(Plumbline("merge -o sum cpu large - " + many, Contents("cpu")), 0,
              "40 profiles");
  for (pprof::Sample& sample : expected.samples) {
    for (int64_t& value : sample.values) value *= 40;
  }
  EXPECT_TRUE(Load("sum").samples == expected.samples);
}

TEST_F(Merge, NamesTheSameOverflowInAnyOrder) {
  pprof::Profile forward = Load("cpu");
  for (pprof::Sample& sample : forward.samples) sample.values[1] = INT64_MAX;
  pprof::Profile backward = forward;
  std::ranges::reverse(backward.samples);
  const Outcome first = Sum(forward, backward);
  EXPECT_SAYS(first, 2, "cpu/nanoseconds overflows 64 bits");
  EXPECT_EQ(Plumbline("merge b a -o -").errors, first.errors);
}

TEST_F(Merge, NamesTheFirstBadInputOfMany) {
  Put("text", "hello");
  const std::string merge = "merge -o - " + Join(Words(20, "cpu"), " ");
  EXPECT_SAYS(Plumbline(merge + " mutex text missing"), 2, "mutex: ");
  EXPECT_SAYS(Plumbline(merge + " text missing mutex"), 2, "text: ");
  EXPECT_SAYS(Plumbline(merge + " missing mutex text"), 2, "missing: ");
}

TEST_F(Merge, AgreesWithTheModelOnRecordedProfiles) {
  EXPECT_SAYS(Plumbline("check --only profiles"), 0, "9 profiles");
}

TEST_F(Merge, HasAnAdjustableSizeLimit) {
  const std::string merge = "merge cpu -o - --max-size ";
  EXPECT_SAYS(Plumbline(merge + "20K"), 2, "limit of 20480 bytes; --max-size");
  EXPECT_SAYS(Plumbline(merge + "100"), 2, "limit of 100 bytes; --max-size");
  for (const char* size : {"100000", "0.1M", "'1 MiB'", "1gb"})
    EXPECT_SAYS(Plumbline(merge + size), 0, "Merged 1 profile") << size;
  for (const char* size : {"0", "-1", "5G", "1x", "nan", "M"})
    EXPECT_SAYS(Plumbline(merge + size), 2, "expected a size") << size;
}

TEST_F(Merge, KeepsTheSharedTypesAndSaysWhatItChanged) {
  const pprof::Profile a = {.strings = {"", "cpu", "ms", "us", "wall", "bytes"},
                            .sample_types = {{4, 2}, {1, 2}},
                            .samples = {{.values = {7, 2}}},
                            .duration_nanos = INT64_MAX};
  pprof::Profile b = {.strings = a.strings,
                      .sample_types = {{1, 3}},
                      .samples = {{.values = {5}}},
                      .duration_nanos = 1};
  EXPECT_EQ(Sum(a, b, "-o sum").errors,
            "warning: converted cpu/ms, as in a, to cpu/us\n"
            "warning: dropped wall/ms, which a has and another input lacks\n"
            "warning: capped the duration, whose sum overflows 64 bits\n"
            "Merged 2 profiles: 1 sample, 0 Locations\n");
  EXPECT_EQ(Load("sum").samples.at(0).values, std::vector<int64_t>{2005});
  EXPECT_EQ(Load("sum").duration_nanos, INT64_MAX);
  EXPECT_SAYS(Sum(a, b, "-o - --strict"), 2, "incompatible sample types");
  b.sample_types = {{1, 5}};
  EXPECT_SAYS(Sum(a, b), 2, "cpu/bytes of b cannot be merged with cpu/ms");
}

// With `timed`, it has a second sample type, which is that of its period.
pprof::Profile Periodic(const char* unit, int64_t period, bool timed) {
  pprof::Profile profile = {
      .strings = {"", "samples", unit, "cpu", "ms", "us", "malloc"},
      .sample_types = {{1, 2}, {3, 4}},
      .samples = {{.values = {100 / period, 100}}},
      .period_type = {3, 4},
      .period = period};
  profile.sample_types.resize(timed ? 2 : 1);
  profile.samples[0].values.resize(timed ? 2 : 1);
  return profile;
}

TEST_F(Merge, RefusesASumThatWouldMisleadOrDestroy) {
  const pprof::Profile a = Periodic("count", 10, true);
  pprof::Profile b = Periodic("count", 1, true);
  EXPECT_SAYS(Sum(a, b), 0, "Merged");
  b.default_sample_type = 1;
  EXPECT_SAYS(Sum(a, b, "-o - --strict"), 2,
              "the period of cpu/ms is 1 in b and 10 in a");

  b = Periodic("count", 1, false);
  EXPECT_SAYS(Sum(a, b), 2, "samples/count cannot be added");
  b.period_type.unit = 5;
  b.period = 10'000;
  EXPECT_SAYS(Sum(a, b, "-o a"), 2, "lose its sample types");
  EXPECT_TRUE(Load("a") == a);
  EXPECT_SAYS(Sum(a, b, "-o b"), 0, "dropped cpu/ms");

  b.drop_frames = 6;
  EXPECT_SAYS(
      Sum(a, b), 2,
      "drop_frames: [malloc] cannot be merged with [] of a; --no-drop-frames");
  EXPECT_SAYS(Sum(a, b, "-o b --no-drop-frames"), 0, "Merged");
  EXPECT_EQ(Load("b").drop_frames, 0U);
}

TEST_F(Merge, RefusesUnlikePeriodsInAnyUnitAndInTwoSteps) {
  const pprof::Profile counts = Periodic("events", 10, false);
  EXPECT_SAYS(Sum(counts, Periodic("events", 1, false)), 2,
              "samples/events cannot be added");
  Sum(Periodic("events", 10, true), Periodic("events", 10, true), "-o like");
  EXPECT_SAYS(Sum(Load("like"), counts), 0, "Merged");
  Sum(Periodic("events", 10, true), Periodic("events", 1, true), "-o unlike");
  EXPECT_SAYS(Sum(Load("unlike"), counts), 2, "a sum of unlike periods");
}

TEST_F(Merge, ReadsZstdAndLz4) {
  const auto merge = [&](std::string_view input,
                         const std::string& size = "1G") {
    return Plumbline("merge - -o - --max-size " + size, input);
  };
  const std::string plain = Must("gunzip <cpu");
  const std::string wanted = merge(Contents("cpu")).output;
  for (const char* pack : {"pzstd -c", "lz4 -c"}) {
    const std::string packed =
        Must(pack, plain.substr(0, 100)) + Must(pack, plain.substr(100));
    EXPECT_EQ(merge(packed).output, wanted) << pack;
    EXPECT_EQ(merge(packed, "100K").output, wanted) << pack;
    EXPECT_SAYS(merge(packed, std::to_string(plain.size() - 1)), 2,
                "profile is larger than the limit");
    EXPECT_SAYS(merge(packed.substr(0, packed.size() - 1)), 2, "cut short");
    EXPECT_SAYS(merge(packed + "and some more bytes"), 2, " data at byte ");
    Put("packed", packed);
    EXPECT_SAYS(Plumbline("merge packed -o packed"), 2, "another format");
    EXPECT_EQ(Contents("packed"), packed);
  }
}

}  // namespace
}  // namespace plumbline::cli
