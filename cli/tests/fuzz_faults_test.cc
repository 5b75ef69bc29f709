// fuzz, repro and scoreboard, when the fuzzer is broken, killed or flaky. A
// shell script stands in for it.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "cli/tests/run_plumbline.h"
#include "harness/fuzz/ledger.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/conformance/serve.h"
#include "targets/engine/subject.h"

namespace plumbline::cli {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

// `engine` and `replay` are what a test may redefine. `once` is true only the
// first time, and `leave NAME TEXT` leaves a file as an engine does.
constexpr const char* kScript = R"sh(#!/bin/sh
# libFuzzer PLUMBLINE KIT 3 FOR linetable
once() {{ mkdir "$0.once" 2>/dev/null; }}
leave() {{ mkdir -p "$(dirname "$out$1")"; echo "$2" >"$out$1"; }}
bug() {{ echo "PLUMBLINE FINDING: wrong" >&2; exit 1; }}
fuzz() {{ echo; echo "#9 cov: 3"; exec sleep 100; }}
engine() {{ fuzz; }}
replay() {{ :; }}
{}
case $2 in -artifact_prefix=*) out=${{2#*=}}; engine; exit 77 ;; esac
case $1 in */warm-up) ;; *) replay "$@" ;; esac
exit 0
)sh";
constexpr const char* kFailsOnBad = R"(replay() { grep -q BAD "$@" && bug; };)";

class Faults : public testing::Test {
 protected:
  [[nodiscard]] std::string Path(const std::string& name) const {
    return folder.path() + "/" + name;
  }
  void Build(const std::string& lines, const std::string& name = "mine") {
    chmod(folder.Write(name, Format(kScript, lines)).c_str(), 0700);
    RemoveAll(Path(name + ".once"));
  }
  Outcome Fuzz(const std::string& seconds = "1") {
    return RunPlumbline({"fuzz", Path("mine"), "--time", seconds, "-j", "1",
                         "--dir", Path("c")});
  }
  Outcome Repro(const std::string& name, std::vector<std::string> words = {}) {
    words.insert(words.begin(),
                 {"repro", Path(name), "--fuzzer", Path("mine")});
    return RunPlumbline(words);
  }
  [[nodiscard]] std::vector<harness::CampaignFinding> Findings() const {
    return harness::Ledger::Load(Path("c/campaign.json")).findings;
  }
  void SetUp() override {
    folder.Write("c/campaign.json",
                 R"({"version": 1, "targets": [], "findings": []})");
    folder.Write("c/corpus/mine/old", "BAD");
  }

  harness::ScratchFolder folder;
};

TEST_F(Faults, AnotherProgramOfTheSameNameFixesNothing) {
  Build(kFailsOnBad);
  ASSERT_EQ(Fuzz().status, 1);
  chmod(folder.Write("other/mine", Format(kScript, "")).c_str(), 0700);
  RunPlumbline({"fuzz", Path("other/mine"), "--time", "1", "--dir", Path("c")});
  EXPECT_FALSE(Findings().at(0).fixed);
}

TEST_F(Faults, AFuzzerThatCannotRunSaysNothingOfAnyInput) {
  for (const char* broken :
       {"exit 127", "exit 1", "kill -SEGV $$", "kill -KILL $$", "bug",
        "replay() { exit 126; }", "replay() { exit 127; }"}) {
    SCOPED_TRACE(broken);
    Build(broken);
    EXPECT_EQ(Fuzz().status, 2);
    EXPECT_THAT(Findings(), IsEmpty());
    const Outcome run =
        Repro("c/corpus/mine/old", {"--save", "x", "--into", Path("saved")});
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(Exists(Path("c/corpus/mine/old")));
    EXPECT_FALSE(Exists(Path("saved")));
  }
}

TEST_F(Faults, AFuzzerOfAnOlderKitIsToBeRebuilt) {
  const std::string old = ReplaceAll(Format(kScript, ""), "KIT 3", "KIT");
  chmod(folder.Write("mine", old).c_str(), 0700);
  EXPECT_THAT(Fuzz().errors, HasSubstr("rebuild it"));
}

TEST_F(Faults, AFailingInputIsSetAsideUntilItPasses) {
  Build(kFailsOnBad);
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_EQ(ReadFile(Path("c/set-aside/mine/old")), "BAD");
  Build("");
  folder.Write("c/corpus/mine/old", "its namesake");
  EXPECT_EQ(Fuzz().status, 0);
  EXPECT_TRUE(Findings().at(0).fixed);
  EXPECT_EQ(ReadFile(Path("c/corpus/mine/old")), "its namesake");
  EXPECT_EQ(ReadFile(Path("c/corpus/mine/old+")), "BAD");
}

TEST_F(Faults, AnInputWhoseReplayIsKilledIsNotRun) {
  Build(R"(replay() { grep -q BAD "$@" && kill -TERM $$; })");
  EXPECT_THAT(Fuzz().output, HasSubstr("NO VERDICT: 0 findings"));
  EXPECT_EQ(Repro("c/set-aside/mine/old").status, 2);
}

TEST_F(Faults, AMissingFindingStaysOpenUntilItIsFoundAgain) {
  Build(kFailsOnBad);
  Fuzz();
  RemoveAll(Path("c/findings"));
  Build("");
  for (const Outcome& run : {Fuzz(), RunPlumbline({"repro", Path("c")})}) {
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.output, HasSubstr("missing"));
  }
  Build(kFailsOnBad);
  EXPECT_EQ(Fuzz().status, 1);
  ASSERT_THAT(Findings(), SizeIs(1));
  EXPECT_EQ(ReadFile(Path("c/" + Findings()[0].input)), "BAD");
}

TEST_F(Faults, OneGoodReplayFixesNothing) {
  Build(kFailsOnBad);
  Fuzz();
  RemoveAll(Path("c/set-aside"));
  Build(R"(replay() { grep -q BAD "$@" && ! once && bug; })");
  EXPECT_EQ(Fuzz().status, 1);
}

TEST_F(Faults, AFlakyFindingStaysOpenUntilTheFuzzerChanges) {
  folder.Write("c/work/mine/w1/crash-1", "passes");
  Build("");
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_EQ(StatusOf({"repro", Path("c")}), 2);
  Build("# mended");
  EXPECT_EQ(Fuzz().status, 0);
}

TEST_F(Faults, EarlierExecutionsPassNoLaterRun) {
  Build("");
  EXPECT_EQ(Fuzz().status, 0);
  Build(R"(engine() { echo "cov: 3"; exec sleep 100; })");
  EXPECT_THAT(Fuzz().output, HasSubstr("NO VERDICT"));
}

TEST_F(Faults, EverySuspectIsTriedAndOnlyOneThatRepeatsCounts) {
  RemoveAll(Path("c/corpus"));
  Build(kFailsOnBad);
  folder.Write("c/work/mine/w1/crashes/id:000000,sig:09", "passes");
  EXPECT_EQ(Fuzz().status, 0);
  folder.Write("c/work/mine/w1/timeout-1", "passes");
  folder.Write("c/work/mine/w1/timeout-2", "BAD");
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_THAT(ListFiles(Path("c/set-aside/mine")), SizeIs(2));
}

TEST_F(Faults, AKilledEngineIsRestartedButNotForEver) {
  const targets::PlantedBug& bug = targets::Subjects()[0]->planted[0];
  const auto score = [&](const std::string& lines) {
    Build(R"(replay() { [ "$PLUMBLINE_PLANTED" ] && bug; };)" + lines,
          bug.target);
    return StatusOf({"scoreboard", bug.name, "--seeds", "1", "--time", "100",
                     "--fuzzers", folder.path()});
  };
  for (const std::string death : {"kill -KILL $$", "exit 72"}) {
    EXPECT_EQ(score("engine() { once && " + death + "; leave crash-1 x; }"), 0);
    EXPECT_EQ(score("engine() { " + death + "; }"), 2);
  }
  Build(R"(engine() { echo; echo "#9 cov: 3"; kill -KILL $$; })");
  const Outcome run = Fuzz("100");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("restarting"));
  EXPECT_THAT(ReadFile(Path("c/campaign.json")), HasSubstr(R"("ok": false)"));
  EXPECT_THAT(run.errors, HasSubstr("ended 10 times in a row with no finding"));
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Faults, AnEngineIsToldWhatToPassOverAndAnotherCrashIsNotLost) {
  RemoveAll(Path("c/corpus"));
  Build(
      R"(replay() { grep -q BAD "$@" && [ -z "$PLUMBLINE_PASS_OVER" ] && bug; }
           engine() { [ "$PLUMBLINE_PASS_OVER" ] && ! once && fuzz; leave crash-1 BAD; })");
  const Outcome run = Fuzz();
  EXPECT_THAT(run.output, testing::Not(HasSubstr("starved")));
  ASSERT_THAT(Findings(), SizeIs(2));
  EXPECT_EQ(Findings()[0].hits, 1U);
  EXPECT_EQ(Findings()[1].cause, harness::kFlakyCause);
}

TEST_F(Faults, AFuzzerThatAlwaysDiesIsStarvedAndNeverPasses) {
  // It gets the suite right, on the one version that it declares.
  const std::string crashes =
      Format(R"(if [ "$PLUMBLINE_SERVE" ]; then
      read -r line; [ "$line" = {} ] && exec echo --versions 3.9
      (echo "$line"; cat) | {} adapter; exit
    fi
    bug() {{ echo "a: a.c:1: f: Assertion 'n' failed." >&2; exit 1; }}
    {})",
             targets::kConventionsRequest, kPlumbline, kFailsOnBad);
  const auto gate = [&] {
    return RunPlumbline(
        {"fuzz", Path("mine"), "--time", "1", "-j", "1", "--dir", Path("c"),
         "--known-failures",
         folder.Write("known", "any crash.assertion_n_failed.@f beyond\n")});
  };
  Build(crashes);
  EXPECT_EQ(gate().status, 0);
  Build(crashes +
        "engine() { echo; echo '#9 cov: 3'; sleep 0.1; leave crash-1 BAD; }");
  const Outcome starved = gate();
  EXPECT_EQ(starved.status, 2);
  EXPECT_THAT(starved.output, HasSubstr("the run was starved"));
  EXPECT_THAT(Findings(), SizeIs(1));
  EXPECT_THAT(ReadFile(Path("c/report.html")), HasSubstr("Starved: mine"));
}

TEST_F(Faults, AflsStabilityIsReportedAndKept) {
  Build("# ##SIG_AFL_PERSISTENT##");
  const std::string engine = folder.Write("bin/afl-fuzz", R"(#!/bin/sh
printf 'execs_done : 9\nedges_found : 3\nstability : 98.50%%\n' >"$4/$6/fuzzer_stats"
exec sleep 100)");
  chmod(engine.c_str(), 0700);
  const Outcome run = RunPlumbline(
      {"fuzz", Path("mine"), "--time", "1", "-j", "1", "--dir", Path("c")}, "",
      {"PATH=" + Path("bin") + ":/usr/bin:/bin"});
  EXPECT_THAT(run.output, testing::ContainsRegex("Stability\n.* 98.50%"));
  EXPECT_THAT(ReadFile(Path("c/report.html")), HasSubstr("98.50% stability"));
  EXPECT_EQ(
      harness::Ledger::Load(Path("c/campaign.json")).series.at(0).stability,
      98.5);
}

TEST_F(Faults, WhatAResumedAflRenamedIsRead) {
  RemoveAll(Path("c/corpus"));
  Build(kFailsOnBad);
  for (const std::string part : {"crashes", "hangs"}) {
    folder.Write(Format("{0}/fuzzer_setup", part), "");
    folder.Write(Format("{0}/{0}.2026-01-01/id:0", part), "BAD");
    EXPECT_EQ(Repro(part).status, 1);
    folder.Write(Format("c/work/mine/w1/{0}.2026-01-01/id:{0}", part), "BAD");
  }
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_THAT(ListFiles(Path("c/set-aside/mine")), SizeIs(2));
}

TEST_F(Faults, ReproLeavesNothingOutInSilence) {
  Build(kFailsOnBad);
  for (const char* name :
       {"fuzzer_setup", "crashes/.hidden", "crashes.2026-01-01/id:0"})
    folder.Write(Format("out/a/b/c/d/e/{}", name), "BAD");
  EXPECT_THAT(Repro("out").output,
              HasSubstr("FAIL: 1 distinct finding, 2 skipped"));
  EXPECT_EQ(Repro("out", {"--target", "x"}).status, 2);
  EXPECT_EQ(Repro("out", {"--planted", "x"}).status, 2);
}

TEST_F(Faults, ReproReadsAPipeAndReplacesNoRegression) {
  const std::string text = ReadFile(
      PLUMBLINE_SOURCE_DIR "/regressions/linetable/table-231-3.12.json");
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  const auto save = [&](const std::string& input) {
    return StatusOf({"repro", "-", "--save", "x", "--into", folder.path()},
                    input);
  };
  EXPECT_EQ(save(text), 0);
  EXPECT_EQ(save(wide), 0);
  const std::string saved = folder.Write("linetable/x.json", "mine");
  EXPECT_EQ(save(text), 2);
  EXPECT_EQ(ReadFile(saved), "mine");
}

}  // namespace
}  // namespace plumbline::cli
