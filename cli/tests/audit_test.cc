// audit, run as a user would.
#include <algorithm>

#include "cli/tests/recorded_profiles.h"
#include "harness/formats/profile_files.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline::cli {
namespace {

constexpr const char* kProgram =
    PLUMBLINE_SOURCE_DIR "/cli/tests/inlined_calls.c";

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

// A profile of cli/tests/inlined_calls.c, with the chain that it reported.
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
  EXPECT_TRUE(
      Says(RunPlumbline({"compress", path_, "--binary", binary_, "--json"}), 0,
           "1 Location had other functions or lines"));
  lines = right;
  lines[1].function = 3;
  const Outcome run = Audit();
  EXPECT_TRUE(Says(run, 1, "1 wrong Location"));
  EXPECT_EQ(run.output.find('\x1b'), std::string::npos);
}

TEST_F(AuditWithBinary, ComparesTheBaseNamesOfFiles) {
  Record({"-g"});
  profile_.functions[1].file = 6;
  profile_.strings.emplace_back(R"(C:\src\inlined_calls.c)");
  EXPECT_TRUE(Says(Audit(), 0, "Nothing found"));
  profile_.strings.back() = "/usr/include/stdio.h";
  EXPECT_TRUE(Says(Audit(), 1, "stdio.h"));
}

TEST_F(AuditWithBinary, HasNoVerdictUnlessMostOfTheWeightIsCompared) {
  Record({"-g"});
  profile_.functions.emplace_back();
  profile_.locations.push_back(profile_.locations[0]);
  profile_.locations[1].lines[0].function = 4;
  profile_.locations.push_back({std::nullopt, 1});
  profile_.samples = {{{0}, {}, {5}}, {{2, 1, 0}, {}, {5}}, {{2}, {}, {99}}};
  EXPECT_TRUE(Says(Audit(), 0, "1 with a Line that has no name"));
  profile_.samples[0].values = {3};
  EXPECT_TRUE(Says(Audit(), 2, "no verdict, as 62.5% of the samples"));
  ++profile_.locations[0].lines[0].line;
  EXPECT_TRUE(Says(Audit(), 1, "1 wrong Location"));
}

TEST_F(AuditWithBinary, FindsADuplicateByItsContents) {
  Record({"-g"});
  profile_.strings.emplace_back("Inner");
  profile_.functions.push_back({6});
  profile_.locations.push_back(profile_.locations[0]);
  profile_.locations[1].lines[0].function = 4;
  EXPECT_TRUE(Says(Audit({}), 0, "warning: 1 duplicate Location"));
  EXPECT_TRUE(Says(Audit({"--strict"}), 1, "same as: Location 1"));
  EXPECT_TRUE(Says(Audit({"--strict", "--ignore", "duplicate"}), 0,
                   "Ignored 1 finding"));
  EXPECT_TRUE(
      Says(Audit({"--ignore", "twin"}), 2, "'twin' is not one of split,"));
  profile_.locations[1].lines[0].column = 9;
  EXPECT_TRUE(Says(Audit({}), 0, "Nothing found."));
}

TEST_F(AuditWithBinary, FindsALibrarysMappingByItsRealName) {
  Record({"-g"});
  harness::MustRun(
      {{"sh", "-ec",
        "cp program other.so; mv program a.so.1; ln -s a.so.1 a.so"},
       {},
       scratch_.path()},
      60);
  profile_.strings.insert(profile_.strings.end(), {"/srv/app", "/lib/a.so.1"});
  profile_.mappings[0].file = 7;
  profile_.mappings.insert(profile_.mappings.begin(), {.file = 6});
  profile_.locations[0].mapping = 1;
  EXPECT_TRUE(
      Says(Audit({"--binary", scratch_.path() + "/a.so"}), 0, "Compared 1"));
  EXPECT_TRUE(Says(Audit({"--binary", scratch_.path() + "/other.so"}), 2,
                   "no mapping has its build id or its name"));

  // A library is never the program, wherever it is listed.
  Compile({"-g"});
  profile_.mappings[0].file = 7;
  profile_.mappings[1].file = 6;
  EXPECT_TRUE(Says(Audit(), 0, "Compared 1"));
  profile_.mappings[1].file = 7;
  EXPECT_TRUE(Says(Audit(), 2, "no mapping has its build id or its name"));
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

TEST_F(AuditWithBinary, AProfileWithNoInlinedFramesIsOnlyWarnedOf) {
  Record({"-g"});
  const std::vector<pprof::Line> right = profile_.locations[0].lines;
  std::vector<pprof::Line>& lines = profile_.locations[0].lines;
  for (const pprof::Line& only :
       {right[0], right[2], pprof::Line{2, right[0].line}}) {
    lines = {only};
    EXPECT_TRUE(Says(Audit(), 0, "warning: 1 flat Location"));
  }
  lines = {{2, right[1].line}};
  EXPECT_TRUE(Says(Audit(), 1, "1 wrong Location"));
  lines = {right[0]};
  profile_.mappings[0].has_inline_frames = true;
  EXPECT_TRUE(Says(Audit(), 1, "1 split Location"));
  profile_.mappings[0].has_inline_frames = false;
  profile_.locations.push_back(
      {0, profile_.locations[0].address, false, right});
  EXPECT_TRUE(Says(Audit(), 1, "1 split Location"));
}

TEST_F(AuditWithBinary, OnlyACallerMayHaveItsReturnAddress) {
  Record({"-g", "-O2"});
  ++profile_.locations[0].address;
  profile_.locations.push_back({0, 0, false, {{0}}});
  EXPECT_TRUE(Says(Audit(), 0, "Not checked: 1 with no address."));
  const Outcome repaired =
      RunPlumbline({"compress", path_, "--binary", binary_, "-o", "-"});
  pprof::Profile read;
  ASSERT_FALSE(Read(repaired.output, read));
  EXPECT_EQ(read.locations.at(0).lines.size(), 3U);
  profile_.samples[0].locations = {0};
  EXPECT_NE(Audit().status, 0);
}

TEST_F(AuditWithBinary, TakesKnownFailuresAndWritesJUnit) {
  Record({"-g"});
  const std::string known = scratch_.path() + "/known";
  const std::string junit = scratch_.path() + "/junit";
  const auto audit = [&](const char* option) {
    return Audit({"--binary", binary_, option, known, "--junit", junit});
  };
  const pprof::Location right = profile_.locations[0];
  const std::string entry = Format("split Inner:{}", right.lines[0].line);
  profile_.locations[0].lines.pop_back();
  EXPECT_TRUE(Says(audit("--write-known-failures"), 1, "1 split Location"));
  EXPECT_TRUE(Contains(ReadFile(known), "\n" + entry + " 1\n"));
  EXPECT_TRUE(Contains(ReadFile(junit), entry + R"("><failure)"));
  EXPECT_TRUE(Says(audit("--known-failures"), 0, "known: 1 split Location"));
  EXPECT_TRUE(Contains(ReadFile(junit), R"(failures="0")"));

  profile_.locations.push_back(right);
  ++profile_.locations[1].lines[1].line;
  EXPECT_TRUE(
      Says(audit("--known-failures"), 1, "1 passed, 1 failed, 1 skipped"));
  profile_.locations = {right};
  EXPECT_TRUE(
      Says(audit("--known-failures"), 1, "'" + entry + "' no longer fails"));
  scratch_.Write("known", "split elsewhere:3\n");
  EXPECT_TRUE(Says(audit("--known-failures"), 0,
                   "could not check them: 1 known failure"));
  scratch_.Write("known", "structure zero_id\n");
  EXPECT_TRUE(
      Says(audit("--known-failures"), 2, "line 1: expected a kind of finding"));
}

TEST_F(AuditWithBinary, KnowsAliasesAndFoldedFunctions) {
  const std::string source = scratch_.Write("a.c", R"(int sink;
    void copy(void) { sink += 3; }
    void twin(void) __attribute__((alias("copy")));
    void get(void) { sink ^= 5; }
    void put(void) { sink ^= 5; }
    int main(void) { __builtin_printf("%lu %lu", (long)copy, (long)get); put(); })");
  harness::MustRun(
      {{"cc", "-g", "-no-pie", "-ffunction-sections", "-fuse-ld=gold",
        "-Wl,--icf=all,--build-id=0xab", "-o", binary_, source}},
      60);
  const std::string output = harness::MustRun({{binary_}}, 60).output;
  const uint64_t copy = ParseNumber<uint64_t>(Split(output, " ").at(0)).value();
  const uint64_t get = ParseNumber<uint64_t>(Split(output, " ").at(1)).value();
  profile_ = {.strings = {"", "twin", "get", "put", "ab"},
              .mappings = {{.build_id = 4}},
              .functions = {{1}, {2}, {3}},
              .locations = {{0, copy, false, {{0, 2}}},
                            {0, get, false, {{1, 4}}},
                            {0, get, false, {{2, 5}}}}};
  EXPECT_TRUE(
      Says(Audit(), 0, "Not checked: 1 in code that several functions share"));
  profile_.sample_types = {{}};
  profile_.samples = {{{1}, {}, {1}}, {{2}, {}, {1}}};
  harness::SaveProfile(profile_, path_);
  const Outcome repaired =
      RunPlumbline({"compress", path_, "--binary", binary_, "--json"});
  EXPECT_TRUE(Says(repaired, 0, R"("get")") && Says(repaired, 0, R"("put")"));
  pprof::Profile read;
  ASSERT_FALSE(
      Read(RunPlumbline({"compress", path_, "--binary", binary_, "-o-"}).output,
           read));
  EXPECT_TRUE(read.locations.at(0).is_folded);
  profile_.locations[0].lines[0].line = 9;
  profile_.locations[1].lines[0].function = 0;
  EXPECT_TRUE(Says(Audit(), 1, "2 wrong Locations"));
}

TEST_F(AuditWithBinary, PlacesAMappingThatIsSplitWithOnlyTheDebugFile) {
  Record({"-g", "-pie", "-fPIE"});
  pprof::Mapping& mapping = profile_.mappings[0];
  mapping.offset += profile_.locations[0].address - mapping.start;
  mapping.start = profile_.locations[0].address;
  harness::MustRun({{"objcopy", "--only-keep-debug", binary_}}, 60);
  EXPECT_TRUE(Says(Audit(), 0, "Compared 1 Location"));
}

class MovedDebugFiles : public AuditWithBinary {
 protected:
  void Shell(const std::string& script) {
    harness::MustRun(
        {{"sh", "-ec", "mkdir -p debug; " + script}, {}, scratch_.path()}, 60);
  }

  Outcome AuditInFolder() {
    return Audit(
        {"--binary", binary_, "--debug-dir", scratch_.path() + "/debug"});
  }
};

TEST_F(MovedDebugFiles, AreFoundByLinkByBuildIdAndOnAServerIfAsked) {
  Record({"-g", "-Wl,--build-id=0xabcdef01"});
  Shell(
      "objcopy --only-keep-debug program debug/a.debug; objcopy -S "
      "--add-gnu-debuglink=debug/a.debug program");
  EXPECT_TRUE(Says(Audit(), 2, "is in a.debug, which is missing"));
  EXPECT_TRUE(Says(AuditInFolder(), 0, "Compared 1"));
  Shell(
      "mkdir -p debug/.build-id/ab; mv debug/a.debug "
      "debug/.build-id/ab/cdef01.debug");
  EXPECT_TRUE(Says(AuditInFolder(), 0, "Compared 1"));
  EXPECT_TRUE(Says(Audit({"--debug-dir", binary_}), 2, "it is not a folder"));

  Shell(
      "mkdir -p buildid/abcdef01; cp debug/.build-id/ab/cdef01.debug "
      "buildid/abcdef01/debuginfo");
  const Words server = {"DEBUGINFOD_URLS=file://" + scratch_.path(),
                        "DEBUGINFOD_CACHE_PATH=" + scratch_.path() + "/cache"};
  EXPECT_TRUE(
      Says(RunPlumbline({"audit", path_, "--binary", binary_}, "", server), 2,
           "missing"));
  EXPECT_TRUE(
      Says(RunPlumbline({"audit", path_, "--binary", binary_, "--debuginfod"},
                        "", server),
           0, "Compared 1"));
}

TEST_F(MovedDebugFiles, DwzsCommonFileIsFoundByARelativeLink) {
  Record({"-g"});
  Shell(
      "cp program other; mkdir sub; dwz -m sub/common -M sub/../sub/common "
      "program other");
  EXPECT_TRUE(Says(Audit(), 0, "Compared 1"));
  Shell("mv sub/common debug");
  EXPECT_TRUE(Says(Audit(), 2, "dwz's sub/../sub/common, which is missing"));
  EXPECT_TRUE(Says(AuditInFolder(), 0, "Compared 1"));
}

TEST_F(MovedDebugFiles, ADwoFileIsFoundBesideTheBinaryOrInTheFolder) {
  for (const char* version : {"-gdwarf-5", "-gdwarf-4"}) {
    Record({version, "-gsplit-dwarf"});
    EXPECT_TRUE(Says(Audit(), 0, "Compared 1"));
    Shell("mv *.dwo debug");
    EXPECT_TRUE(Says(Audit(), 2, "inlined_calls.dwo, is missing"));
    EXPECT_TRUE(Says(AuditInFolder(), 0, "Compared 1"));
  }
  Shell("mv debug/*.dwo .; mkdir moved; mv program *.dwo moved");
  binary_ = scratch_.path() + "/moved/program";
  EXPECT_TRUE(Says(Audit(), 0, "Compared 1"));
}

TEST_F(MovedDebugFiles, WhatElfutilsCannotReadIsNamed) {
  const auto read_or_named = [&](const char* words) {
    const Outcome run = Audit();
    return run.status == 0 ? Says(run, 0, "Compared 1") : Says(run, 2, words);
  };
  Record({"-gdwarf-4", "-gsplit-dwarf"});
  Shell("dwp -e program; rm *.dwo");
  EXPECT_TRUE(read_or_named("program.dwp, which this elfutils"));
  Record({"-g"});
  Shell("objcopy --compress-debug-sections=zstd program");
  EXPECT_TRUE(read_or_named("compressed with zstd, which this elfutils"));
}

}  // namespace
}  // namespace plumbline::cli
