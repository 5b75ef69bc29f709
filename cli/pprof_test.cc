// The commands that read or write profiles: audit, merge and compress -o.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cli/run_plumbline.h"
#include "harness/process/scratch.h"
#include "harness/subjects/pprof/profile_files.h"
#include "oracles/pprof/model.h"
#include "support/files.h"
#include "support/json.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kProgram =
    PLUMBLINE_SOURCE_DIR "/oracles/pprof/inlined_calls.c";

std::string Recorded(const std::string& name) {
  return PLUMBLINE_SOURCE_DIR "/corpus/pprof/profiles/" + name + ".pb.gz";
}

testing::AssertionResult Says(const Outcome& run, int status,
                              std::string_view phrase) {
  const std::string all = run.output + run.errors;
  if (run.status == status && Contains(all, phrase)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << run.status << "\n" << all;
}

TEST(Audit, WarnsOfTheOneSplitThatAProfileAloneCanShow) {
  const auto all = ListFiles(DirectoryName(Recorded("")), ".pb.gz");
  ASSERT_EQ(all.size(), 9U);
  for (const std::string& path : all) {
    const bool shows = path == Recorded("go117_cpu_split");
    EXPECT_TRUE(Says(RunPlumbline({"audit", path, "--strict"}), shows ? 1 : 0,
                     shows ? "2 likely split Locations, in 5.7% of samples"
                           : "Nothing found."));
  }
  EXPECT_TRUE(
      Says(RunPlumbline({"audit", Recorded("go117_cpu_split")}), 0, "warning"));
  EXPECT_TRUE(Says(RunPlumbline({"audit", Recorded("go117_cpu_split"),
                                 "--strict", "--json"}),
                   1, R"("ok": false)"));
}

TEST(Audit, ListsEveryStructuralFault) {
  // Location 7 is in mapping 3, and a function has no id and names string 5.
  const Bytes bad = *FromHex("2204080710032a0210053200");
  const Outcome run = RunPlumbline({"audit", "-"}, AsText(bad));
  EXPECT_TRUE(Says(run, 1, "3 structural faults"));
  EXPECT_TRUE(Says(run, 1, "function 0 at byte 8: its name is string 5"));
  EXPECT_TRUE(Says(run, 1, "(id 7) at byte 2: it refers to mapping id 3"));
  const JsonView json = ParseJson(
      RunPlumbline({"audit", "-", "--json"}, AsText(bad)).output, "audit");
  EXPECT_EQ(json["faults"].Items().at(0)["kind"].String(), "zero_id");
}

TEST(Audit, NamesAnotherKindOfFile) {
  EXPECT_TRUE(Says(RunPlumbline({"audit", "-"}, "heap profile: 1: 2 [3: 4]\n"),
                   2, "legacy text profile"));
}

// A profile of oracles/pprof/inlined_calls.c, with the chain that it reported.
class AuditWithBinary : public testing::Test {
 protected:
  void Compile(const Words& flags) {
    Words argv = {"cc", "-O1", "-o", binary_, kProgram};
    argv.insert(argv.end(), flags.begin(), flags.end());
    harness::MustRun({argv}, 60);
  }

  void Record(const Words& flags) {
    Compile(flags);
    const std::string output = harness::MustRun({{binary_}}, 60).output;
    std::vector<int64_t> n;
    for (const std::string_view word : Split(output, " \n")) {
      n.push_back(ParseNumber<int64_t>(word).value());
    }
    ASSERT_EQ(n.size(), 7U);
    const auto address = [&](size_t i) { return static_cast<uint64_t>(n[i]); };
    profile_ = {.strings = {"", "Inner", "Middle", "main", "\x1b[2J", "cpu"},
                .sample_types = {{5, 5}},
                .mappings = {{address(0), address(1), address(2)}},
                .functions = {{1}, {2}, {3}, {4}}};
    profile_.locations = {
        {0, address(3), false, {{0, n[4]}, {1, n[5]}, {2, n[6]}}}};
    profile_.samples = {{{0, 0}, {}, {1}}, {{}, {}, {3}}};
  }

  Outcome Audit(Words words) {
    harness::SaveProfile(profile_, path_);
    words.insert(words.begin(), {"audit", path_});
    return RunPlumbline(words);
  }

  Outcome Audit() { return Audit({"--binary", binary_}); }

  harness::ScratchFolder scratch_;
  std::string binary_ = scratch_.path() + "/program";
  std::string path_ = scratch_.path() + "/profile";
  pprof::Profile profile_;
};

TEST_F(AuditWithBinary, AcceptsTheTrueChainHoweverItWasBuilt) {
  for (const Words& flags :
       {Words{"-g", "-pie", "-fPIE"}, Words{"-gdwarf-4", "-no-pie"},
        Words{"-g", "-gz"}}) {
    Record(flags);
    EXPECT_TRUE(Says(Audit(), 0, "Compared 1 Location")) << flags.back();
  }
  harness::MustRun({{"objcopy", "--only-keep-debug", binary_}}, 60);
  EXPECT_TRUE(Says(Audit(), 0, "Compared 1 Location"));
  profile_.locations.push_back({0});
  EXPECT_TRUE(Says(Audit(), 0, "PASS: 2 passed, 0 failed, 1 skipped"));
  EXPECT_TRUE(
      Says(RunPlumbline({"audit", path_, "--binary", "-"}, ReadFile(binary_)),
           0, "Compared 1 Location"));
}

TEST_F(AuditWithBinary, TellsSplitFalselyMergedAndWrongApart) {
  Record({"-g"});
  std::vector<pprof::Line>& lines = profile_.locations[0].lines;
  const std::vector<pprof::Line> right = lines;
  lines.pop_back();
  EXPECT_TRUE(Says(Audit(), 1, "1 split Location, in 25.0% of samples"));
  const JsonView json =
      ParseJson(Audit({"--binary", binary_, "--json"}).output, "audit");
  const JsonView finding = json["findings"].Items().at(0);
  EXPECT_EQ(finding["kind"].String(), "split");
  EXPECT_EQ(finding["share"].Real(), 0.25);
  EXPECT_EQ(finding["locations"].Items().at(0)["binary_lines"].Items().size(),
            3U);

  lines = right;
  lines.push_back(right[0]);
  EXPECT_TRUE(Says(Audit(), 1, "1 falsely merged Location"));
  lines = right;
  ++lines[1].line;
  EXPECT_TRUE(Says(Audit(), 1, "1 wrong Location"));
  lines = right;
  lines[1].function = 3;
  const Outcome run = Audit();
  EXPECT_TRUE(Says(run, 1, "1 wrong Location"));
  EXPECT_EQ(run.output.find('\x1b'), std::string::npos);
}

TEST_F(AuditWithBinary, FindsADuplicateByItsContents) {
  Record({"-g"});
  profile_.strings.emplace_back("Inner");
  profile_.functions.push_back({6});
  profile_.locations.push_back(profile_.locations[0]);
  profile_.locations[1].lines[0].function = 4;
  EXPECT_TRUE(Says(Audit({}), 1, "same as: Location 1"));
  profile_.locations[1].lines[0].column = 9;
  EXPECT_TRUE(Says(Audit({}), 0, "Nothing found."));
}

TEST_F(AuditWithBinary, ComparesBuildIds) {
  Record({"-g", "-Wl,--build-id=0xabcdef0123456789"});
  profile_.mappings[0].build_id = 6;
  profile_.strings.emplace_back("ABCDEF0123456789");
  EXPECT_TRUE(Says(Audit(), 0, "matched by build id"));
  profile_.strings.back() = "abcdef012345678a";
  EXPECT_TRUE(Says(Audit(), 2, "its build id is abcdef0123456789"));
}

TEST_F(AuditWithBinary, RefusesWhatItCannotCompareWith) {
  Record({"-g"});
  EXPECT_TRUE(Says(
      RunPlumbline({"audit", Recorded("go117_cpu_split"), "--binary", binary_}),
      2, "does not match the profile"));
  EXPECT_TRUE(
      Says(Audit({"--binary", Recorded("go126_cpu")}), 2, "not an ELF file"));
  EXPECT_TRUE(Says(Audit({"--binary", binary_ + "x"}), 2, "No such file"));
  EXPECT_TRUE(Says(Audit({"--binary", ""}), 2, "the path is empty"));
  profile_.locations[0].lines.clear();
  EXPECT_TRUE(Says(Audit(), 2, "nothing could be compared"));
  Compile({"-s"});
  EXPECT_TRUE(Says(Audit(), 2, "no debug information"));
}

TEST_F(AuditWithBinary, SuggestsARepairThatItThenPasses) {
  Record({"-g", "-pie", "-fPIE"});
  const std::vector<pprof::Line> right = profile_.locations[0].lines;
  profile_.locations[0].lines.pop_back();
  profile_.locations.push_back({0, profile_.locations[0].address});
  profile_.samples[1].locations = {1};
  EXPECT_TRUE(
      Says(Audit(), 1, "plumbline compress " + path_ + " --binary " + binary_));
  const Outcome run =
      RunPlumbline({"compress", path_, "--binary", binary_, "-o", "-"});
  ASSERT_TRUE(
      Says(run, 0, "2 Locations, of which 1 had too few Lines and 0 too many"));
  EXPECT_EQ(RunPlumbline({"compress", "-", "--binary", binary_, "-o", "-"},
                         run.output)
                .output,
            run.output);
  ASSERT_FALSE(Read(run.output, profile_));
  ASSERT_EQ(profile_.locations.size(), 1U);
  EXPECT_EQ(profile_.locations[0].lines, right);
  EXPECT_TRUE(profile_.mappings[0].has_inline_frames);
  EXPECT_TRUE(Says(Audit(), 0, "Nothing found"));

  // A symbol table has less to say, and the wrong binary has other names.
  harness::MustRun({{"objcopy", "--strip-debug", binary_}}, 60);
  EXPECT_EQ(
      RunPlumbline({"compress", path_, "--binary", binary_, "-o", "-"}).output,
      run.output);
  Compile({"-g"});
  EXPECT_TRUE(Says(RunPlumbline({"compress", Recorded("go117_cpu_split"),
                                 "--binary", binary_, "--json"}),
                   2, "does not match the profile"));
  EXPECT_TRUE(
      Says(RunPlumbline({"compress", path_, "--json"}), 2, "give --binary"));
}

TEST(Compress, WritesInlinedFramesAsLinesOfOneLocation) {
  const Outcome run = RunPlumbline({"compress", "-", "-o", "-"}, R"({
    "symbols": [
      {"pc": 11, "function": "inner", "file": "a.go", "line": 3, "parent": 21},
      {"pc": 21, "function": "outer", "file": "a.go", "line": 8}],
    "samples": [{"stack": [11, 21, 99], "count": 4}]})");
  ASSERT_EQ(run.status, 0) << run.errors;
  const auto written = oracle::pprof::Decode(run.output, 1000);
  ASSERT_TRUE(written.faults.empty());
  const Words lines = Render(written.profile);
  EXPECT_EQ(Words(lines.end() - 3, lines.end()),
            (Words{"location 1: at a in mapping 1; 'inner' 'inner' 'a.go' 0 "
                   "line 3 column 0; 'outer' 'outer' 'a.go' 0 line 8 column 0",
                   "location 2: at 62 in mapping 1",
                   "sample 1: stack 1 2; values 4"}));
}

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

}  // namespace
}  // namespace plumbline::cli
