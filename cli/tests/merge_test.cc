// merge, run as a user would.
#include <algorithm>

#include "cli/tests/recorded_profiles.h"
#include "harness/formats/profile_files.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::cli {
namespace {

TEST(Merge, GivesTheSameBytesInAnyOrderAndAgain) {
  const std::string a = Recorded("go126_cpu");
  const std::string b = Recorded("go126_cpu_unsplit");
  const Outcome sum = RunPlumbline({"merge", a, b, "-o", "-"});
  // `go tool pprof -proto -symbolize=none` gives these counts.
  ASSERT_TRUE(Says(sum, 0, "200 samples, 635 Locations"));
  EXPECT_EQ(RunPlumbline({"merge", b, a, "-o", "-"}).output, sum.output);
  EXPECT_EQ(RunPlumbline({"merge", "-", "-o", "-"}, sum.output).output,
            sum.output);
}

TEST(Merge, LeavesTheOutputAloneWhenItRefuses) {
  const harness::ScratchFolder scratch;
  const std::string out = scratch.Write("out", "kept");
  const std::string cpu = Recorded("go126_cpu");
  EXPECT_TRUE(
      Says(RunPlumbline({"merge", cpu, Recorded("go126_mutex"), "-o", out}), 2,
           "[contentions/count, delay/nanoseconds] cannot be merged with "
           "[samples/count, cpu/nanoseconds] of " +
               cpu));
  EXPECT_TRUE(Says(
      RunPlumbline({"merge", cpu, "-", "-o", out}, ReadFile(cpu).substr(0, 99)),
      2, "cut short"));
  EXPECT_EQ(ReadFile(out), "kept");
}

// Small files are merged by several threads, and the others afterwards.
TEST(Merge, AddsEachOfManyInputsOnceWhateverItsKind) {
  const harness::ScratchFolder scratch;
  const std::string cpu = Recorded("go126_cpu");
  pprof::Profile expected = harness::LoadProfile(cpu);
  ASSERT_FALSE(Normalize(expected));
  pprof::Profile padded = expected;
  padded.strings.emplace_back(size_t{2} << 20, 'x');
  const std::string large = scratch.path() + "/large";
  harness::SaveProfile(padded, large);

  Words words = {"merge", "-o", scratch.path() + "/sum", cpu, large, "-"};
  words.insert(words.end(), 37, cpu);
  ASSERT_TRUE(Says(RunPlumbline(words, ReadFile(cpu)), 0, "40 profiles"));
  for (pprof::Sample& sample : expected.samples) {
    for (int64_t& value : sample.values) value *= 40;
  }
  EXPECT_TRUE(harness::LoadProfile(words[2]).samples == expected.samples);
}

TEST(Merge, NamesTheSameOverflowInAnyOrder) {
  const harness::ScratchFolder scratch;
  pprof::Profile profile = harness::LoadProfile(Recorded("go126_cpu"));
  for (pprof::Sample& sample : profile.samples) sample.values[1] = INT64_MAX;
  const std::string forward = scratch.path() + "/forward";
  const std::string backward = scratch.path() + "/backward";
  harness::SaveProfile(profile, forward);
  std::reverse(profile.samples.begin(), profile.samples.end());
  harness::SaveProfile(profile, backward);
  const Outcome first = RunPlumbline({"merge", forward, backward, "-o", "-"});
  EXPECT_TRUE(Says(first, 2, "cpu/nanoseconds overflows 64 bits"));
  EXPECT_EQ(RunPlumbline({"merge", backward, forward, "-o", "-"}).errors,
            first.errors);
}

TEST(Merge, NamesTheFirstBadInputOfMany) {
  const harness::ScratchFolder scratch;
  const Words bad = {Recorded("go126_mutex"), scratch.Write("text", "hello"),
                     scratch.path() + "/missing"};
  for (size_t first = 0; first < bad.size(); ++first) {
    Words words = {"merge", "-o", "-"};
    words.insert(words.end(), 20, Recorded("go126_cpu"));
    for (size_t i = 0; i < bad.size(); ++i)
      words.push_back(bad[(first + i) % bad.size()]);
    EXPECT_TRUE(Says(RunPlumbline(words), 2, bad[first] + ": "));
  }
}

TEST(Merge, AgreesWithTheModelOnRecordedProfiles) {
  EXPECT_TRUE(
      Says(RunPlumbline({"check", "--only", "profiles"}), 0, "9 profiles"));
}

TEST(Merge, HasAnAdjustableSizeLimit) {
  const auto merge = [](const char* size) {
    return RunPlumbline(
        {"merge", Recorded("go126_cpu"), "-o", "-", "--max-size", size});
  };
  EXPECT_TRUE(Says(merge("20K"), 2, "limit of 20480 bytes; --max-size"));
  EXPECT_TRUE(Says(merge("100"), 2, "limit of 100 bytes; --max-size"));
  for (const char* size : {"100000", "0.1M", "1 MiB", "1gb"}) {
    EXPECT_TRUE(Says(merge(size), 0, "Merged 1 profile")) << size;
  }
  for (const char* size : {"0", "-1", "5G", "1x", "nan", "M"}) {
    EXPECT_TRUE(Says(merge(size), 2, "expected a size")) << size;
  }
}

TEST(Merge, KeepsTheSharedTypesAndSaysWhatItChanged) {
  const harness::ScratchFolder scratch;
  const std::string a = scratch.path() + "/a";
  const std::string b = scratch.path() + "/b";
  const Words strings = {"", "cpu", "ms", "us", "wall", "bytes"};
  harness::SaveProfile({.strings = strings,
                        .sample_types = {{4, 2}, {1, 2}},
                        .samples = {{.values = {7, 2}}},
                        .duration_nanos = INT64_MAX},
                       a);
  pprof::Profile other = {.strings = strings,
                          .sample_types = {{1, 3}},
                          .samples = {{.values = {5}}},
                          .duration_nanos = 1};
  harness::SaveProfile(other, b);
  const Outcome run = RunPlumbline({"merge", a, b, "-o", "-"});
  EXPECT_EQ(
      run.errors,
      Format("warning: converted cpu/ms, as in {0}, to cpu/us\n"
             "warning: dropped wall/ms, which {0} has and another input lacks\n"
             "warning: capped the duration, whose sum overflows 64 bits\n"
             "Merged 2 profiles: 1 sample, 0 Locations\n",
             a));
  pprof::Profile sum;
  ASSERT_FALSE(Read(run.output, sum));
  EXPECT_EQ(sum.samples.at(0).values, std::vector<int64_t>{2005});
  EXPECT_EQ(sum.duration_nanos, INT64_MAX);
  EXPECT_TRUE(Says(RunPlumbline({"merge", a, b, "-o", "-", "--strict"}), 2,
                   "incompatible sample types"));
  other.sample_types = {{1, 5}};
  harness::SaveProfile(other, b);
  EXPECT_TRUE(Says(RunPlumbline({"merge", a, b, "-o", "-"}), 2,
                   "cpu/bytes of " + b + " cannot be merged with cpu/ms"));
}

TEST(Merge, RefusesASumThatWouldMisleadOrDestroy) {
  const harness::ScratchFolder scratch;
  const std::string a = scratch.path() + "/a";
  const std::string b = scratch.path() + "/b";
  const pprof::Profile total = {
      .strings = {"", "samples", "count", "cpu", "ms", "us", "malloc"},
      .sample_types = {{1, 2}, {3, 4}},
      .samples = {{.values = {1, 10}}},
      .period_type = {3, 4},
      .period = 10};
  harness::SaveProfile(total, a);
  pprof::Profile other = total;
  const auto merge = [&](const std::string& output,
                         const char* option = "--max-size=1G") {
    harness::SaveProfile(other, b);
    return RunPlumbline({"merge", a, b, "-o", output, option});
  };
  other.period = 1;
  EXPECT_TRUE(Says(merge("-"), 0, "Merged"));
  other.default_sample_type = 1;
  EXPECT_TRUE(Says(merge("-", "--strict"), 2,
                   "the period of cpu/ms is 1 in " + b + " and 10 in " + a));
  other.default_sample_type = 0;
  other.sample_types.pop_back();
  other.samples[0].values.pop_back();
  EXPECT_TRUE(Says(merge("-"), 2, "samples/count cannot be added"));
  other.period_type.unit = 5;
  other.period = 10'000;
  EXPECT_TRUE(Says(merge(a), 2, "lose its sample types"));
  EXPECT_TRUE(harness::LoadProfile(a) == total);
  EXPECT_TRUE(Says(merge(b), 0, "dropped cpu/ms"));

  other.drop_frames = 6;
  EXPECT_TRUE(Says(merge("-"), 2,
                   "drop_frames: [malloc] cannot be merged with [] of " + a +
                       "; --no-drop-frames"));
  ASSERT_TRUE(Says(merge(b, "--no-drop-frames"), 0, "Merged"));
  EXPECT_EQ(harness::LoadProfile(b).drop_frames, 0U);
}

TEST(Merge, RefusesUnlikePeriodsInAnyUnitAndInTwoSteps) {
  const harness::ScratchFolder scratch;
  const auto save = [&](int64_t period, bool timed) {
    pprof::Profile profile = {.strings = {"", "samples", "events", "cpu", "ms"},
                              .sample_types = {{1, 2}, {3, 4}},
                              .samples = {{.values = {100 / period, 100}}},
                              .period_type = {3, 4},
                              .period = period};
    profile.sample_types.resize(timed ? 2 : 1);
    profile.samples[0].values.resize(timed ? 2 : 1);
    std::string path =
        Format("{}/{}.{}", scratch.path(), period, timed ? 2 : 1);
    harness::SaveProfile(profile, path);
    return path;
  };
  EXPECT_TRUE(
      Says(RunPlumbline({"merge", save(10, false), save(1, false), "-o-"}), 2,
           "samples/events cannot be added"));
  for (const int64_t period : {10, 1}) {
    const Outcome sum =
        RunPlumbline({"merge", save(10, true), save(period, true), "-o-"});
    const Outcome run =
        RunPlumbline({"merge", "-", save(10, false), "-o-"}, sum.output);
    EXPECT_TRUE(period == 10 ? Says(run, 0, "Merged")
                             : Says(run, 2, "a sum of unlike periods"));
  }
}

TEST(Merge, ReadsZstdAndLz4) {
  const harness::ScratchFolder scratch;
  const auto merge = [](std::string_view input,
                        const std::string& size = "1G") {
    return RunPlumbline({"merge", "-", "-o", "-", "--max-size", size}, input);
  };
  std::string plain = ReadFile(Recorded("go126_cpu"));
  const std::string wanted = merge(plain).output;
  ASSERT_FALSE(pprof::Decompress(plain));
  for (const char* tool : {"pzstd", "lz4"}) {
    const auto pack = [&](std::string_view part) {
      return harness::MustRun({{tool, "-c"}}, 60, part).output;
    };
    const std::string packed =
        pack(plain.substr(0, 100)) + pack(plain.substr(100));
    EXPECT_EQ(merge(packed).output, wanted) << tool;
    EXPECT_EQ(merge(packed, "100K").output, wanted) << tool;
    EXPECT_TRUE(Says(merge(packed, std::to_string(plain.size() - 1)), 2,
                     "profile is larger than the limit"));
    EXPECT_TRUE(
        Says(merge(packed.substr(0, packed.size() - 1)), 2, "cut short"));
    EXPECT_TRUE(
        Says(merge(packed + "and some more bytes"), 2, " data at byte "));
    const std::string path = scratch.Write(tool, packed);
    EXPECT_TRUE(
        Says(RunPlumbline({"merge", path, "-o", path}), 2, "another format"));
    EXPECT_EQ(ReadFile(path), packed);
  }
}

}  // namespace
}  // namespace plumbline::cli
