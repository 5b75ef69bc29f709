// The fuzzers, and fuzz, repro and scoreboard, run as a user would.

#include <csignal>
#include <set>

#include "cli/tests/run_plumbline.h"
#include "harness/fuzz/ledger.h"
#include "harness/fuzz/triage.h"
#include "oracles/choices.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/engine/subject.h"
#include "targets/fuzzing/record_mutator.h"

namespace plumbline::cli {
namespace {

const std::string kSource = PLUMBLINE_SOURCE_DIR;

Words ChildrenOf(pid_t parent) {
  const std::string list =
      ReadFile(Format("/proc/{0}/task/{0}/children", parent));
  const std::vector<std::string_view> ids = Split(list, " \n");
  return {ids.begin(), ids.end()};
}

// An ended process has no program, even before it is collected.
bool EndsSoon(const std::string& id) {
  const double limit = Now() + 30;
  while (Exists("/proc/" + id + "/exe") && Now() < limit) usleep(20'000);
  return !Exists("/proc/" + id + "/exe");
}

class Fuzzing : public WithFuzzers {
 protected:
  harness::Ledger Ledger() {
    return harness::Ledger::Load(Path("c/campaign.json"));
  }
  int FuzzABug(const std::string& seconds) {
    return Plumbline("fuzz --planted signed_line_delta -j 1 --dir c --time " +
                     seconds)
        .status;
  }
};

// A target with no folder of seeds would get no fuzzer.
TEST(Targets, EachHasSeedsADictionaryAndATest) {
  const std::string tests =
      ReadFile(PLUMBLINE_BINARY_DIR "/CTestTestfile.cmake");
  ASSERT_FALSE(targets::AllTargets().empty());
  for (const targets::SubjectTarget& entry : targets::AllTargets()) {
    const std::string& name = entry.target->name;
    EXPECT_TRUE(name.starts_with(entry.subject->name + "_")) << name;
    EXPECT_FALSE(ListFiles(entry.SeedFolder(kSource)).empty()) << name;
    EXPECT_TRUE(Exists(entry.Dictionary(kSource))) << name;
    EXPECT_THAT(tests, HasSubstr("corpus/" + name));
  }
}

TEST(Targets, AnyInputCanBeSavedAsARegressionAndReadBack) {
  oracle::Random random(1);
  for (const targets::SubjectTarget& entry : targets::AllTargets()) {
    const auto [subject, target] = entry;
    SCOPED_TRACE(target->name);
    const Words seeds = ListFiles(entry.SeedFolder(kSource));
    Words inputs = {"", ReadFile(seeds.at(0)), ReadFile(seeds.back())};
    for (size_t i = 0; i < 25; ++i) {
      inputs.emplace_back(AsText(random.Bytes(4 * i)));
      std::string& damaged =
          inputs.emplace_back(ReadFile(seeds[random.Below(seeds.size())]));
      if (!damaged.empty()) damaged[random.Below(damaged.size())] ^= '\x80';
    }
    for (const std::string& input : inputs) {
      const auto decoded = target->decode(AsBytes(input));
      const std::string saved = DumpRegression(*subject, *decoded, {});
      const auto loaded =
          targets::ReadRegression(ParseJson(saved, "saved")).input;
      EXPECT_FALSE(loaded->Check(""));
      EXPECT_EQ(DumpRegression(*subject, *loaded, {}), saved);
      EXPECT_NE(decoded->Describe(), "");
    }
  }
}

TEST(Targets, TheRecordMutatorKeepsRecordsWholeAndInBounds) {
  oracle::Random random(1);
  Bytes buffer(3 + 5 * 8);
  size_t size = 1;
  std::set<size_t> sizes;
  for (int i = 0; i < 2000; ++i) {
    size = targets::MutateRecords({3, 8}, buffer, size, random.Next());
    sizes.insert(size);
  }
  EXPECT_THAT(sizes, ElementsAre(3, 11, 19, 27, 35, 43));
}

TEST(Targets, AnInputShrinksByRecordsThenBytes) {
  const auto fails = [](const std::string& input) {
    return input.size() > 2 && Contains(input.substr(2), "xy");
  };
  EXPECT_EQ(
      harness::ShrinkInput({.records = {2, 4}}, "hhaaaabxybccccd", fails, 100),
      std::string("\0\0xy", 4));
}

using Fuzzers = WithFuzzers;

TEST_F(Fuzzers, TheSameSeedGivesTheSameCorpus) {
  for (const char* target : {"frames_heap", "inlining_structured",
                             "linetable_py311_raw", "pprof_read"}) {
    // libFuzzer names an input by its hash. The environment's size moves the
    // stack.
    const auto corpus = [&](const char* name) {
      return Must(Format(R"(mkdir -p {0}/{1}
          PADDING={1} {0} {0}/{1} "$SOURCE"/corpus/*/seeds/{0} -seed=231 -runs=400 \
            -max_len=200 -reload=0 -print_funcs=0; ls {0}/{1})",
                         target, name));
    };
    const std::string first = corpus("a");
    EXPECT_NE(first, "") << target;
    EXPECT_EQ(corpus("a_folder_with_a_longer_name"), first) << target;
  }
}

TEST_F(Fuzzers, AReplayRunsTheLawsThatFuzzingMayLeaveOut) {
  const targets::SubjectTarget entry = targets::FindTarget("pprof_merge");
  const std::string bug = "unchecked_sum";
  std::string missed;
  for (const std::string& path :
       ListFiles(entry.SeedFolder(PLUMBLINE_SOURCE_DIR))) {
    // Another last byte chooses other laws.
    for (char last = 0; last < 8 && missed.empty(); ++last) {
      const std::string bytes = ReadFile(path) + last;
      const auto input = entry.target->decode(AsBytes(bytes));
      if (!input->Check(bug)) break;
      input->laws = targets::Laws(AsBytes(bytes));
      if (!input->Check(bug)) missed = Put("missed", bytes);
    }
  }
  ASSERT_NE(missed, "");

  const std::string empty = Put("empty", "");
  const std::string fuzzer = "PLUMBLINE_PLANTED=" + bug + " pprof_merge ";
  EXPECT_EQ(Shell(fuzzer + "empty missed").status, 0);
  EXPECT_NE(Shell(fuzzer + "missed").status, 0);
  harness::Replayer replayer(
      harness::OurFuzzer(entry, harness::Engine::kLibFuzzer,
                         PLUMBLINE_BINARY_DIR "/libexec/plumbline", bug));
  EXPECT_FALSE(replayer.Pass({empty, missed}));
}

TEST_F(Fuzzing, AFindingBecomesARegression) {
  EXPECT_EQ(FuzzABug("2"), 1);
  ASSERT_GT(Ledger().OpenFindings(), 0U);
  const harness::CampaignFinding finding = Ledger().findings[0];
  EXPECT_THAT(Contents("c/report.html"), HasSubstr(finding.cause));

  EXPECT_SAYS(Plumbline("repro --save found --into . c/" + finding.input), 1,
              "Python 2.7, first line");
  const std::string repro = "repro linetable/found.json";
  EXPECT_EQ(Plumbline(repro + " --planted signed_line_delta").status, 1);
  EXPECT_EQ(Plumbline(repro).status, 0);
}

TEST_F(Fuzzing, ResumesAfterASignalAndLeavesNoProcess) {
  uint64_t executions = 0;
  for (const int signal : {SIGKILL, SIGINT}) {
    harness::Subprocess run(
        {{kPlumbline, "fuzz", "linetable_py27_raw", "--time", "1h", "--jobs",
          "1", "--dir", Path("c")}});
    while (!Exists(Path("c/campaign.json")) ||
           Ledger().Executions() <= executions) {
      ASSERT_FALSE(run.Wait(Now() + 0.1)) << run.TakeErrors();
    }
    executions = Ledger().Executions();
    EXPECT_THAT(Plumbline("fuzz --dir c").errors,
                HasSubstr("another campaign"));
    const Words children = ChildrenOf(run.pid());
    EXPECT_GE(children.size(), 2U);  // The janitor, and a fuzzer.
    run.Signal(signal);
    ASSERT_TRUE(run.Wait(Now() + 60));
    for (const std::string& id : children) EXPECT_TRUE(EndsSoon(id)) << id;
    EXPECT_GE(Ledger().Executions(), executions);
  }
}

TEST_F(Fuzzing, ResumesACampaignOfTheFirstRelease) {
  Must(R"(cp -r "$SOURCE"/ci/released/v1/campaign c)");
  const harness::Ledger before = Ledger();
  EXPECT_EQ(FuzzABug("1"), 1);
  EXPECT_GT(Ledger().Executions(), before.Executions());
  EXPECT_EQ(Ledger().findings[0].input, before.findings[0].input);
  EXPECT_FALSE(Ledger().findings[0].fixed);
}

TEST_F(Fuzzing, RefusesAFolderThatHoldsSomethingElse) {
  Put("notes.txt", "mine");
  EXPECT_EQ(Plumbline("fuzz --dir .").status, 2);
  EXPECT_EQ(Must("ls"), "notes.txt\n");
}

TEST_F(Fuzzing, ReproWorksOutTheTargetAndJoinsDuplicates) {
  const std::string cut("\0\xe8\x41", 3);
  Put("out/crashes/README.txt",
      "afl-fuzz -i in -o out -- ./linetable_py311_raw\n");
  Put("out/crashes/id:000000,sig:06", cut);
  Put("out/crashes/id:000001,sig:06", std::string("\0\x80\0\xf0\x42", 5));
  EXPECT_SAYS(Plumbline("repro out --planted varint_overread"), 1,
              "and 1 more file with the same cause",
              "table: e841 (2 bytes, malformed: truncated at byte 0)",
              "FAIL: 1 distinct finding");

  Put("clusterfuzz-testcase-minimized-linetable_py311_raw-57", cut);
  EXPECT_SAYS(Plumbline("repro cluster*"), 0, "(linetable_py311_raw, 3 bytes)");

  EXPECT_SAYS(RunPlumbline({"repro", Put("crash-da39a3", cut)}), 2, "(all ",
              "--fuzzer or --target");
}

TEST_F(Fuzzing, TheScoreboardCountsWhatIsFound) {
  EXPECT_SAYS(Plumbline("scoreboard inclusive_range_end --seeds 3 --time 100"),
              0, "3/3");
}

}  // namespace
}  // namespace plumbline::cli
