// audit, run as a user would.

#include "cli/tests/run_plumbline.h"
#include "harness/formats/profile_files.h"

namespace plumbline::cli {
namespace {

using AuditAlone = InShell;

TEST_F(AuditAlone, WarnsOfTheOneSplitThatAProfileAloneCanShow) {
  const auto all = ListFiles(DirectoryName(Recorded("")), ".pb.gz");
  ASSERT_EQ(all.size(), 9U);
  for (const std::string& path : all) {
    const bool shows = path == Recorded("go117_cpu_split");
    EXPECT_SAYS(RunPlumbline({"audit", path, "--strict"}), shows ? 1 : 0,
                shows ? "2 likely split Locations, in 5.7% of samples"
                      : "Nothing found.");
  }
  const std::string audit = R"(audit "$GO"/go117_cpu_split.pb.gz)";
  EXPECT_SAYS(Plumbline(audit), 0, "warning");
  EXPECT_SAYS(Plumbline(audit + " --strict --json"), 1, R"("ok": false)");
}

TEST_F(AuditAlone, ListsEveryStructuralFault) {
  // Location 7 is in mapping 3, and a function has no id and names string 5.
  Put("bad", AsText(*FromHex("2204080710032a0210053200")));
  EXPECT_SAYS(Plumbline("audit - <bad"), 1, "3 structural faults",
              "function 0 at byte 8: its name is string 5",
              "(id 7) at byte 2: it refers to mapping id 3");
  const JsonView json = JsonOf(Plumbline("audit bad --json"));
  EXPECT_EQ(json["faults"].Items().at(0)["kind"].String(), "zero_id");
}

TEST_F(AuditAlone, NamesAnotherKindOfFile) {
  EXPECT_SAYS(Plumbline("audit -", "heap profile: 1: 2 [3: 4]\n"), 2,
              "legacy text profile");
}

// A profile of cli/tests/inlined_calls.c, with the chain that it reported.
class AuditWithBinary : public InShell {
 protected:
  void Compile(const std::string& flags) {
    Must(R"(cc -O1 -o program "$SOURCE"/cli/tests/inlined_calls.c )" + flags);
  }

  std::vector<uint64_t> NumbersPrinted() {
    const std::string output = Must("./program");
    return Map(Split(output, " \n"), [](std::string_view word) {
      return ParseNumber<uint64_t>(word).value();
    });
  }

  void Record(const std::string& flags = "-g") {
    Compile(flags);
    const std::vector<uint64_t> n = NumbersPrinted();
    ASSERT_EQ(n.size(), 7U);
    profile_ = {.strings = {"", "Inner", "Middle", "main", "\x1b[2J", "cpu"},
                .sample_types = {{5, 5}},
                .mappings = {{n[0], n[1], n[2]}},
                .functions = {{1}, {2}, {3}, {4}},
                .locations = {{0, n[3]}},
                .samples = {{{0, 0}, {}, {1}}, {{}, {}, {3}}}};
    for (const pprof::Index i : {0, 1, 2})
      lines().push_back({i, static_cast<int64_t>(n[4 + i])});
  }

  std::vector<pprof::Line>& lines(size_t location = 0) {
    return profile_.locations[location].lines;
  }

  Outcome Audit(const std::string& words = "--binary program") {
    harness::SaveProfile(profile_, Path("profile"));
    return Plumbline("audit profile " + words);
  }
  Outcome Repair(const std::string& words = "-o -") {
    harness::SaveProfile(profile_, Path("profile"));
    return Plumbline("compress profile --binary program " + words);
  }
  pprof::Profile Repaired() {
    Repair("-o repaired");
    return harness::LoadProfile(Path("repaired"));
  }
  Outcome AuditWithFolder() {
    return Audit("--binary program --debug-dir debug");
  }

  pprof::Profile profile_;
};

TEST_F(AuditWithBinary, AcceptsTheTrueChainHoweverItWasBuilt) {
  for (const char* flags : {"-g -pie -fPIE", "-gdwarf-4 -no-pie", "-g -gz"}) {
    Record(flags);
    EXPECT_SAYS(Audit(), 0, "Compared 1 Location") << flags;
  }
  Must("objcopy --only-keep-debug program");
  EXPECT_SAYS(Audit(), 0, "Compared 1 Location");
  profile_.locations.push_back({0});
  EXPECT_SAYS(Audit(), 0, "PASS: 2 passed, 0 failed, 1 skipped");
  EXPECT_SAYS(Shell("cat program | plumbline audit profile --binary -"), 0,
              "Compared 1 Location");
}

TEST_F(AuditWithBinary, TellsSplitFalselyMergedAndWrongApart) {
  Record();
  const std::vector<pprof::Line> right = lines();
  lines().pop_back();
  EXPECT_SAYS(Audit(), 1, "1 split Location, in 25.0% of samples");
  const JsonView json = JsonOf(Audit("--binary program --json"));
  const JsonView finding = json["findings"].Items().at(0);
  EXPECT_EQ(finding["kind"].String(), "split");
  EXPECT_EQ(finding["share"].Real(), 0.25);
  EXPECT_EQ(finding["locations"].Items().at(0)["binary_lines"].Items().size(),
            3U);

  lines() = {right[0], right[1], right[2], right[0]};
  EXPECT_SAYS(Audit(), 1, "1 falsely merged Location");

  lines() = right;
  ++lines()[1].line;
  EXPECT_SAYS(Audit(), 1, "1 wrong Location");
  EXPECT_SAYS(Repair("--json"), 0, "1 Location had other functions or lines");

  lines() = right;
  lines()[1].function = 3;
  const Outcome run = Audit();
  EXPECT_SAYS(run, 1, "1 wrong Location");
  EXPECT_FALSE(Contains(run.output, "\x1b"));
}

TEST_F(AuditWithBinary, ComparesTheBaseNamesOfFiles) {
  Record();
  profile_.functions[1].file = 6;
  profile_.strings.emplace_back(R"(C:\src\inlined_calls.c)");
  EXPECT_SAYS(Audit(), 0, "Nothing found");
  profile_.strings.back() = "/usr/include/stdio.h";
  EXPECT_SAYS(Audit(), 1, "stdio.h");
}

TEST_F(AuditWithBinary, HasNoVerdictUnlessMostOfTheWeightIsCompared) {
  Record();
  profile_.functions.emplace_back();
  profile_.locations.push_back(profile_.locations[0]);
  lines(1)[0].function = 4;
  profile_.locations.push_back({std::nullopt, 1});
  profile_.samples = {{{0}, {}, {5}}, {{2, 1, 0}, {}, {5}}, {{2}, {}, {99}}};
  EXPECT_SAYS(Audit(), 0, "1 with a Line that has no name");
  profile_.samples[0].values = {3};
  EXPECT_SAYS(Audit(), 2, "no verdict, as 62.5% of the samples");
  ++lines()[0].line;
  EXPECT_SAYS(Audit(), 1, "1 wrong Location");
}

TEST_F(AuditWithBinary, FindsADuplicateByItsContents) {
  Record();
  profile_.strings.emplace_back("Inner");
  profile_.functions.push_back({6});
  profile_.locations.push_back(profile_.locations[0]);
  lines(1)[0].function = 4;
  EXPECT_SAYS(Audit(""), 0, "warning: 1 duplicate Location");
  EXPECT_SAYS(Audit("--strict"), 1, "same as: Location 1");
  EXPECT_SAYS(Audit("--strict --ignore duplicate"), 0, "Ignored 1 finding");
  EXPECT_SAYS(Audit("--ignore twin"), 2, "'twin' is not one of split,");
  lines(1)[0].column = 9;
  EXPECT_SAYS(Audit(""), 0, "Nothing found.");
}

TEST_F(AuditWithBinary, FindsALibrarysMappingByItsRealName) {
  constexpr const char* kNone = "no mapping has its build id or its name";
  Record();
  Must("cp program other.so; mv program a.so.1; ln -s a.so.1 a.so");
  Append(profile_.strings, Words{"/srv/app", "/lib/a.so.1"});
  profile_.mappings[0].file = 7;
  profile_.mappings.insert(profile_.mappings.begin(), {.file = 6});
  profile_.locations[0].mapping = 1;
  EXPECT_SAYS(Audit("--binary a.so"), 0, "Compared 1");
  EXPECT_SAYS(Audit("--binary other.so"), 2, kNone);

  // A library is never the program, wherever it is listed.
  Compile("-g");
  std::swap(profile_.mappings[0].file, profile_.mappings[1].file);
  EXPECT_SAYS(Audit(), 0, "Compared 1");
  profile_.mappings[1].file = 7;
  EXPECT_SAYS(Audit(), 2, kNone);
}

TEST_F(AuditWithBinary, ComparesBuildIds) {
  Record("-g -Wl,--build-id=0xabcdef0123456789");
  profile_.mappings[0].build_id = 6;
  profile_.strings.emplace_back("ABCDEF0123456789");
  EXPECT_SAYS(Audit(), 0, "matched by build id");
  profile_.strings.back() = "abcdef012345678a";
  EXPECT_SAYS(Audit(), 2, "its build id is abcdef0123456789");
}

TEST_F(AuditWithBinary, RefusesWhatItCannotCompareWith) {
  Record();
  Must(R"(cp "$GO"/go117_cpu_split.pb.gz go)");
  EXPECT_SAYS(Plumbline("audit go --binary program"), 2,
              "does not match the profile");
  EXPECT_SAYS(Plumbline("compress go --binary program --json"), 2,
              "does not match the profile");
  EXPECT_SAYS(Audit("--binary go"), 2, "not an ELF file");
  EXPECT_SAYS(Audit("--binary missing"), 2, "No such file");
  EXPECT_SAYS(Audit("--binary ''"), 2, "the path is empty");
  EXPECT_SAYS(Plumbline("compress profile --json"), 2, "give --binary");
  lines().clear();
  EXPECT_SAYS(Audit(), 2, "nothing could be compared");
  Compile("-s");
  EXPECT_SAYS(Audit(), 2, "no debug information");
}

TEST_F(AuditWithBinary, SuggestsARepairThatItThenPasses) {
  Record("-g -pie -fPIE");
  const std::vector<pprof::Line> right = lines();
  lines().pop_back();
  profile_.locations.push_back({0, profile_.locations[0].address});
  profile_.samples[1].locations = {1};
  EXPECT_SAYS(Audit(), 1, "plumbline compress profile --binary program");

  const Outcome run = Repair();
  EXPECT_SAYS(run, 0,
              "2 Locations, of which 1 had too few Lines and 0 too many");
  EXPECT_EQ(Plumbline("compress - --binary program -o -", run.output).output,
            run.output);
  ASSERT_FALSE(Read(run.output, profile_));
  ASSERT_EQ(profile_.locations.size(), 1U);
  EXPECT_EQ(lines(), right);
  EXPECT_TRUE(profile_.mappings[0].has_inline_frames);
  EXPECT_SAYS(Audit(), 0, "Nothing found");

  // A symbol table has less to say.
  Must("objcopy --strip-debug program");
  EXPECT_EQ(Repair().output, run.output);
}

TEST_F(AuditWithBinary, AProfileWithNoInlinedFramesIsOnlyWarnedOf) {
  Record();
  const std::vector<pprof::Line> right = lines();
  for (const pprof::Line& only : {right[0], right[2], {2, right[0].line}}) {
    lines() = {only};
    EXPECT_SAYS(Audit(), 0, "warning: 1 flat Location");
  }
  lines() = {{2, right[1].line}};
  EXPECT_SAYS(Audit(), 1, "1 wrong Location");
  lines() = {right[0]};
  profile_.mappings[0].has_inline_frames = true;
  EXPECT_SAYS(Audit(), 1, "1 split Location");
  profile_.mappings[0].has_inline_frames = false;
  profile_.locations.push_back(profile_.locations[0]);
  lines(1) = right;
  EXPECT_SAYS(Audit(), 1, "1 split Location");
}

TEST_F(AuditWithBinary, OnlyACallerMayHaveItsReturnAddress) {
  Record("-g -O2");
  ++profile_.locations[0].address;
  profile_.locations.push_back({0, 0, false, {{0}}});
  EXPECT_SAYS(Audit(), 0, "Not checked: 1 with no address.");
  EXPECT_EQ(Repaired().locations.at(0).lines.size(), 3U);
  profile_.samples[0].locations = {0};
  EXPECT_NE(Audit().status, 0);
}

TEST_F(AuditWithBinary, TakesKnownFailuresAndWritesJUnit) {
  Record();
  const auto gate = [&] {
    return Audit("--binary program --known-failures known --junit junit");
  };
  const pprof::Location right = profile_.locations[0];
  const std::string entry = Format("split Inner:{}", right.lines[0].line);
  lines().pop_back();
  EXPECT_SAYS(
      Audit("--binary program --write-known-failures known --junit junit"), 1,
      "1 split Location");
  EXPECT_TRUE(Contains(Contents("known"), "\n" + entry + " 1\n"));
  EXPECT_TRUE(Contains(Contents("junit"), entry + R"("><failure)"));
  EXPECT_SAYS(gate(), 0, "known: 1 split Location");
  EXPECT_TRUE(Contains(Contents("junit"), R"(failures="0")"));

  profile_.locations.push_back(right);
  ++lines(1)[1].line;
  EXPECT_SAYS(gate(), 1, "1 passed, 1 failed, 1 skipped");
  profile_.locations = {right};
  EXPECT_SAYS(gate(), 1, "'" + entry + "' no longer fails");

  Put("known", "split elsewhere:3\n");
  EXPECT_SAYS(gate(), 0, "could not check them: 1 known failure");
  Put("known", "structure zero_id\n");
  EXPECT_SAYS(gate(), 2, "line 1: expected a kind of finding");
}

TEST_F(AuditWithBinary, KnowsAliasesAndFoldedFunctions) {
  Put("a.c", R"(int sink;
    void copy(void) { sink += 3; }
    void twin(void) __attribute__((alias("copy")));
    void get(void) { sink ^= 5; }
    void put(void) { sink ^= 5; }
    int main(void) { __builtin_printf("%lu %lu", (long)copy, (long)get); put(); })");
  Must(
      "cc -g -no-pie -ffunction-sections -fuse-ld=gold "
      "-Wl,--icf=all,--build-id=0xab -o program a.c");
  const std::vector<uint64_t> at = NumbersPrinted();
  profile_ = {.strings = {"", "twin", "get", "put", "ab"},
              .mappings = {{.build_id = 4}},
              .functions = {{1}, {2}, {3}},
              .locations = {{0, at.at(0), false, {{0, 2}}},
                            {0, at.at(1), false, {{1, 4}}},
                            {0, at.at(1), false, {{2, 5}}}}};
  EXPECT_SAYS(Audit(), 0,
              "Not checked: 1 in code that several functions share");
  profile_.sample_types = {{}};
  profile_.samples = {{{1}, {}, {1}}, {{2}, {}, {1}}};
  EXPECT_SAYS(Repair("--json"), 0, R"("get")", R"("put")");
  EXPECT_TRUE(Repaired().locations.at(0).is_folded);
  lines(0)[0].line = 9;
  lines(1)[0].function = 0;
  EXPECT_SAYS(Audit(), 1, "2 wrong Locations");
}

TEST_F(AuditWithBinary, PlacesAMappingThatIsSplitWithOnlyTheDebugFile) {
  Record("-g -pie -fPIE");
  pprof::Mapping& mapping = profile_.mappings[0];
  mapping.offset += profile_.locations[0].address - mapping.start;
  mapping.start = profile_.locations[0].address;
  Must("objcopy --only-keep-debug program");
  EXPECT_SAYS(Audit(), 0, "Compared 1 Location");
}

TEST_F(AuditWithBinary, FindsADebugFileByLinkByBuildIdAndOnAServerIfAsked) {
  Record("-g -Wl,--build-id=0xabcdef01");
  Must(R"(mkdir -p debug/.build-id/ab buildid/abcdef01
          objcopy --only-keep-debug program debug/a.debug
          objcopy -S --add-gnu-debuglink=debug/a.debug program)");
  EXPECT_SAYS(Audit(), 2, "is in a.debug, which is missing");
  EXPECT_SAYS(AuditWithFolder(), 0, "Compared 1");
  Must("mv debug/a.debug debug/.build-id/ab/cdef01.debug");
  EXPECT_SAYS(AuditWithFolder(), 0, "Compared 1");
  EXPECT_SAYS(Audit("--debug-dir program"), 2, "it is not a folder");

  Must("cp debug/.build-id/ab/cdef01.debug buildid/abcdef01/debuginfo");
  const std::string served =
      "DEBUGINFOD_URLS=file://$PWD DEBUGINFOD_CACHE_PATH=$PWD/cache "
      "plumbline audit profile --binary program";
  EXPECT_SAYS(Shell(served), 2, "missing");
  EXPECT_SAYS(Shell(served + " --debuginfod"), 0, "Compared 1");
}

TEST_F(AuditWithBinary, FindsDwzsCommonFileByARelativeLink) {
  Record();
  Must("cp program other; mkdir debug sub");
  Must("dwz -m sub/common -M sub/../sub/common program other");
  EXPECT_SAYS(Audit(), 0, "Compared 1");
  Must("mv sub/common debug");
  EXPECT_SAYS(Audit(), 2, "dwz's sub/../sub/common, which is missing");
  EXPECT_SAYS(AuditWithFolder(), 0, "Compared 1");
}

TEST_F(AuditWithBinary, FindsADwoFileBesideTheBinaryOrInTheFolder) {
  for (const std::string version : {"-gdwarf-5", "-gdwarf-4"}) {
    Record(version + " -gsplit-dwarf");
    EXPECT_SAYS(Audit(), 0, "Compared 1");
    Must("mkdir -p debug; mv *.dwo debug");
    EXPECT_SAYS(Audit(), 2, "inlined_calls.dwo, is missing");
    EXPECT_SAYS(AuditWithFolder(), 0, "Compared 1");
  }
  Must("mkdir moved; mv program debug/*.dwo moved");
  EXPECT_SAYS(Audit("--binary moved/program"), 0, "Compared 1");
}

TEST_F(AuditWithBinary, NamesWhatElfutilsCannotRead) {
  const auto read_or_named = [&](const char* words) {
    const Outcome run = Audit();
    return run.status == 0 ? Says(run, 0, "Compared 1") : Says(run, 2, words);
  };
  Record("-gdwarf-4 -gsplit-dwarf");
  Must("dwp -e program; rm *.dwo");
  EXPECT_TRUE(read_or_named("program.dwp, which this elfutils"));
  Record();
  Must("objcopy --compress-debug-sections=zstd program");
  EXPECT_TRUE(read_or_named("compressed with zstd, which this elfutils"));
}

}  // namespace
}  // namespace plumbline::cli
