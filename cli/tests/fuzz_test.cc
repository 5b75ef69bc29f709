// fuzz, repro and scoreboard, run as a user would.
#include <gmock/gmock.h>

#include <csignal>
#include <set>

#include "cli/tests/run_plumbline.h"
#include "harness/fuzz/ledger.h"
#include "harness/fuzz/triage.h"
#include "harness/process/scratch.h"
#include "oracles/choices.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/fuzzing/record_mutator.h"

namespace plumbline::cli {
namespace {

using testing::HasSubstr;

constexpr const char* kBug = "signed_line_delta";
const std::string kSource = PLUMBLINE_SOURCE_DIR;
const std::string kPrograms = PLUMBLINE_BINARY_DIR "/libexec/plumbline/";

std::vector<std::string> ChildrenOf(pid_t parent) {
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

class Fuzzing : public testing::Test {
 protected:
  void SetUp() override {
    if (!Exists(kPrograms + "linetable_kit"))
      GTEST_SKIP() << "the fuzzers need clang";
  }

  [[nodiscard]] harness::Ledger Ledger() const {
    return harness::Ledger::Load(campaign + "/campaign.json");
  }
  [[nodiscard]] int FuzzABug(const std::string& seconds) const {
    return StatusOf({"fuzz", "--planted", kBug, "--time", seconds, "--jobs",
                     "1", "--dir", campaign});
  }

  harness::ScratchFolder folder;
  const std::string campaign = folder.path() + "/campaign";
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

TEST(Targets, AnyInputCanBeSavedAsARegression) {
  const harness::ScratchFolder folder;
  for (const targets::SubjectTarget& entry : targets::AllTargets()) {
    const std::vector<std::string> seeds = ListFiles(entry.SeedFolder(kSource));
    for (const std::string& input :
         {std::string(), ReadFile(seeds.at(0)), ReadFile(seeds.back())}) {
      const auto decoded = entry.target->decode(AsBytes(input));
      const std::string path = folder.Write(
          "saved.json",
          DumpRegression(*entry.subject, *decoded, Json::object()));
      EXPECT_FALSE(targets::LoadRegression(path).input->Check(""))
          << entry.target->name;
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
  EXPECT_THAT(sizes, testing::ElementsAre(3, 11, 19, 27, 35, 43));
}

TEST(Targets, AnInputShrinksByRecordsThenBytes) {
  const auto fails = [](const std::string& input) {
    return input.size() > 2 && Contains(input.substr(2), "xy");
  };
  EXPECT_EQ(
      harness::ShrinkInput({.records = {2, 4}}, "hhaaaabxybccccd", fails, 100),
      std::string("\0\0xy", 4));
}

TEST_F(Fuzzing, AFindingBecomesARegression) {
  EXPECT_EQ(FuzzABug("2"), 1);
  ASSERT_GT(Ledger().OpenFindings(), 0U);
  const harness::CampaignFinding finding = Ledger().findings[0];
  EXPECT_THAT(ReadFile(campaign + "/report.html"), HasSubstr(finding.cause));

  const std::string crash = campaign + "/" + finding.input;
  const Outcome saved = RunPlumbline(
      {"repro", crash, "--save", "found", "--into", folder.path()});
  EXPECT_EQ(saved.status, 1);
  EXPECT_THAT(saved.output, HasSubstr("Python 2.7, first line"));
  const std::string regression = folder.path() + "/linetable/found.json";
  EXPECT_EQ(StatusOf({"repro", regression, "--planted", kBug}), 1);
  EXPECT_EQ(StatusOf({"repro", regression}), 0);
}

TEST_F(Fuzzing, ResumesAfterASignalAndLeavesNoProcess) {
  uint64_t executions = 0;
  for (const int signal : {SIGKILL, SIGINT}) {
    harness::Subprocess run(
        {{kPlumbline, "fuzz", "linetable_py27_raw", "--time", "1h", "--jobs",
          "1", "--dir", campaign}});
    while (!Exists(campaign + "/campaign.json") ||
           Ledger().Executions() <= executions) {
      ASSERT_FALSE(run.Wait(Now() + 0.1)) << run.TakeErrors();
    }
    executions = Ledger().Executions();
    EXPECT_THAT(RunPlumbline({"fuzz", "--dir", campaign}).errors,
                HasSubstr("another campaign"));
    const std::vector<std::string> children = ChildrenOf(run.pid());
    EXPECT_GE(children.size(), 2U);  // The janitor, and a fuzzer.
    run.Signal(signal);
    ASSERT_TRUE(run.Wait(Now() + 60));
    for (const std::string& id : children) EXPECT_TRUE(EndsSoon(id)) << id;
    EXPECT_GE(Ledger().Executions(), executions);
  }
}

TEST_F(Fuzzing, ResumesACampaignOfTheFirstRelease) {
  harness::MustRun(
      {{"cp", "-r", kSource + "/ci/released/v1/campaign", campaign}}, 60);
  const harness::Ledger before = Ledger();
  EXPECT_EQ(FuzzABug("1"), 1);
  EXPECT_GT(Ledger().Executions(), before.Executions());
  EXPECT_EQ(Ledger().findings[0].input, before.findings[0].input);
  EXPECT_FALSE(Ledger().findings[0].fixed);
}

TEST_F(Fuzzing, RefusesAFolderThatHoldsSomethingElse) {
  folder.Write("notes.txt", "mine");
  EXPECT_EQ(StatusOf({"fuzz", "--dir", folder.path()}), 2);
  EXPECT_EQ(ListDirectory(folder.path()).size(), 1U);
}

TEST_F(Fuzzing, ReproWorksOutTheTargetAndJoinsDuplicates) {
  const std::string cut("\0\xe8\x41", 3);
  folder.Write("out/crashes/README.txt",
               "afl-fuzz -i in -o out -- ./linetable_py311_raw\n");
  folder.Write("out/crashes/id:000000,sig:06", cut);
  folder.Write("out/crashes/id:000001,sig:06",
               std::string("\0\x80\0\xf0\x42", 5));
  const Outcome afl = RunPlumbline(
      {"repro", folder.path() + "/out", "--planted", "varint_overread"});
  EXPECT_THAT(afl.output, HasSubstr("and 1 more file with the same cause"));
  EXPECT_THAT(
      afl.output,
      HasSubstr("table: e841 (2 bytes, malformed: truncated at byte 0)"));
  EXPECT_THAT(afl.output, HasSubstr("FAIL: 1 distinct finding"));

  const std::string named = folder.Write(
      "clusterfuzz-testcase-minimized-linetable_py311_raw-57", cut);
  EXPECT_THAT(RunPlumbline({"repro", named}).output,
              HasSubstr("(linetable_py311_raw, 3 bytes)"));
  const Outcome unnamed =
      RunPlumbline({"repro", folder.Write("crash-da39a3", cut)});
  EXPECT_EQ(unnamed.status, 2);
  EXPECT_THAT(unnamed.output, HasSubstr("(all "));
  EXPECT_THAT(unnamed.output, HasSubstr("--fuzzer or --target"));
}

TEST_F(Fuzzing, TheScoreboardCountsWhatIsFound) {
  const Outcome run = RunPlumbline(
      {"scoreboard", "inclusive_range_end", "--seeds", "3", "--time", "100"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.output, HasSubstr("3/3"));
}

}  // namespace
}  // namespace plumbline::cli
