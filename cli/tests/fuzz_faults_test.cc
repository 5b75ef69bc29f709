// fuzz, repro and scoreboard, when the fuzzer is broken, killed or flaky. A
// shell script stands in for it.

#include "cli/tests/run_plumbline.h"
#include "harness/fuzz/ledger.h"
#include "targets/conformance/serve.h"
#include "targets/engine/subject.h"

namespace plumbline::cli {
namespace {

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

class Faults : public InShell {
 protected:
  Faults() {
    Put("c/campaign.json", R"({"version": 1, "targets": [], "findings": []})");
    Put("c/corpus/toy/old", "BAD");
  }

  void Build(const std::string& lines, const std::string& name = "toy") {
    Put(name, Format(kScript, lines));
    Must(Format("chmod +x {0}; rm -rf {0}.once", name));
  }
  Outcome Fuzz(const std::string& words = "--time 1") {
    return Plumbline("fuzz ./toy -j 1 --dir c " + words);
  }
  Outcome Repro(const std::string& words) {
    return Plumbline("repro --fuzzer ./toy " + words);
  }
  harness::Ledger Ledger() {
    return harness::Ledger::Load(Path("c/campaign.json"));
  }
  auto Findings() { return Ledger().findings; }
};

TEST_F(Faults, AnotherProgramOfTheSameNameFixesNothing) {
  Build(kFailsOnBad);
  ASSERT_EQ(Fuzz().status, 1);
  Build("", "other/toy");
  Plumbline("fuzz other/toy --time 1 --dir c");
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
    EXPECT_EQ(Repro("c/corpus/toy/old --save x --into saved").status, 2);
    EXPECT_TRUE(Exists(Path("c/corpus/toy/old")));
    EXPECT_FALSE(Exists(Path("saved")));
  }
}

TEST_F(Faults, AFuzzerOfAnOlderKitIsToBeRebuilt) {
  Build("");
  Must("sed -i 's/KIT 3/KIT/' toy");
  EXPECT_THAT(Fuzz().errors, HasSubstr("rebuild it"));
}

TEST_F(Faults, AFailingInputIsSetAsideUntilItPasses) {
  Build(kFailsOnBad);
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_EQ(Contents("c/set-aside/toy/old"), "BAD");
  Build("");
  Put("c/corpus/toy/old", "its namesake");
  EXPECT_EQ(Fuzz().status, 0);
  EXPECT_TRUE(Findings().at(0).fixed);
  EXPECT_EQ(Contents("c/corpus/toy/old"), "its namesake");
  EXPECT_EQ(Contents("c/corpus/toy/old+"), "BAD");
}

TEST_F(Faults, AnInputWhoseReplayIsKilledIsNotRun) {
  Build(R"(replay() { grep -q BAD "$@" && kill -TERM $$; })");
  EXPECT_THAT(Fuzz().output, HasSubstr("NO VERDICT: 0 findings"));
  EXPECT_EQ(Repro("c/set-aside/toy/old").status, 2);
}

TEST_F(Faults, AMissingFindingStaysOpenUntilItIsFoundAgain) {
  Build(kFailsOnBad);
  Fuzz();
  RemoveAll(Path("c/findings"));
  Build("");
  for (const Outcome& run : {Fuzz(), Plumbline("repro c")}) {
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.output, HasSubstr("missing"));
  }
  Build(kFailsOnBad);
  EXPECT_EQ(Fuzz().status, 1);
  ASSERT_THAT(Findings(), SizeIs(1));
  EXPECT_EQ(Contents("c/" + Findings()[0].input), "BAD");
}

TEST_F(Faults, OneGoodReplayFixesNothing) {
  Build(kFailsOnBad);
  Fuzz();
  RemoveAll(Path("c/set-aside"));
  Build(R"(replay() { grep -q BAD "$@" && ! once && bug; })");
  EXPECT_EQ(Fuzz().status, 1);
}

TEST_F(Faults, AFlakyFindingStaysOpenUntilTheFuzzerChanges) {
  Put("c/work/toy/w1/crash-1", "passes");
  Build("");
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_EQ(Plumbline("repro c").status, 2);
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
  Put("c/work/toy/w1/crashes/id:000000,sig:09", "passes");
  EXPECT_EQ(Fuzz().status, 0);
  Put("c/work/toy/w1/timeout-1", "passes");
  Put("c/work/toy/w1/timeout-2", "BAD");
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_THAT(ListFiles(Path("c/set-aside/toy")), SizeIs(2));
}

TEST_F(Faults, AKilledEngineIsRestartedButNotForEver) {
  const targets::PlantedBug& bug = targets::Subjects()[0]->planted[0];
  const auto score = [&](const std::string& lines) {
    Build(R"(replay() { [ "$PLUMBLINE_PLANTED" ] && bug; };)" + lines,
          bug.target);
    return Plumbline("scoreboard --seeds 1 --time 100 --fuzzers . " + bug.name)
        .status;
  };
  for (const std::string death : {"kill -KILL $$", "exit 72"}) {
    EXPECT_EQ(score("engine() { once && " + death + "; leave crash-1 x; }"), 0);
    EXPECT_EQ(score("engine() { " + death + "; }"), 2);
  }
  Build(R"(engine() { echo; echo "#9 cov: 3"; kill -KILL $$; })");
  const Outcome run = Fuzz("--time 100");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, HasSubstr("restarting"));
  EXPECT_THAT(Contents("c/campaign.json"), HasSubstr(R"("ok": false)"));
  EXPECT_THAT(run.errors, HasSubstr("ended 10 times in a row with no finding"));
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Faults, AnEngineIsToldWhatToPassOverAndAnotherCrashIsNotLost) {
  RemoveAll(Path("c/corpus"));
  Build(
      R"(replay() { grep -q BAD "$@" && [ -z "$PLUMBLINE_PASS_OVER" ] && bug; }
           engine() { [ "$PLUMBLINE_PASS_OVER" ] && ! once && fuzz; leave crash-1 BAD; })");
  const Outcome run = Fuzz();
  EXPECT_THAT(run.output, Not(HasSubstr("starved")));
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
  Put("known", "any crash.assertion_n_failed.@f beyond\n");
  const auto gate = [&] { return Fuzz("--time 1 --known-failures known"); };
  Build(crashes);
  EXPECT_EQ(gate().status, 0);
  Build(crashes +
        "engine() { echo; echo '#9 cov: 3'; sleep 0.1; leave crash-1 BAD; }");
  const Outcome starved = gate();
  EXPECT_EQ(starved.status, 2);
  EXPECT_THAT(starved.output, HasSubstr("the run was starved"));
  EXPECT_THAT(Findings(), SizeIs(1));
  EXPECT_THAT(Contents("c/report.html"), HasSubstr("Starved: toy"));
}

TEST_F(Faults, AflsStabilityIsReportedAndKept) {
  Build("# ##SIG_AFL_PERSISTENT##");
  Put("bin/afl-fuzz", R"(#!/bin/sh
printf 'execs_done : 9\nedges_found : 3\nstability : 98.50%%\n' >"$4/$6/fuzzer_stats"
exec sleep 100)");
  const Outcome run = Shell(
      "chmod +x bin/*; PATH=$PWD/bin:$PATH; "
      "plumbline fuzz ./toy --time 1 -j 1 --dir c");
  EXPECT_THAT(run.output, testing::ContainsRegex("Stability\n.* 98.50%"));
  EXPECT_THAT(Contents("c/report.html"), HasSubstr("98.50% stability"));
  EXPECT_EQ(Ledger().series.at(0).stability, 98.5);
}

TEST_F(Faults, WhatAResumedAflRenamedIsRead) {
  RemoveAll(Path("c/corpus"));
  Build(kFailsOnBad);
  for (const std::string part : {"crashes", "hangs"}) {
    Put(Format("{0}/fuzzer_setup", part), "");
    Put(Format("{0}/{0}.2026-01-01/id:0", part), "BAD");
    EXPECT_EQ(Repro(part).status, 1);
    Put(Format("c/work/toy/w1/{0}.2026-01-01/id:{0}", part), "BAD");
  }
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_THAT(ListFiles(Path("c/set-aside/toy")), SizeIs(2));
}

TEST_F(Faults, ReproLeavesNothingOutInSilence) {
  Build(kFailsOnBad);
  for (const char* name :
       {"fuzzer_setup", "crashes/.hidden", "crashes.2026-01-01/id:0"})
    Put(Format("out/a/b/c/d/e/{}", name), "BAD");
  EXPECT_THAT(Repro("out").output,
              HasSubstr("FAIL: 1 distinct finding, 2 skipped"));
  EXPECT_EQ(Repro("out --target x").status, 2);
  EXPECT_EQ(Repro("out --planted x").status, 2);
}

TEST_F(Faults, ReproReadsAPipeAndReplacesNoRegression) {
  const std::string text = ReadFile(
      PLUMBLINE_SOURCE_DIR "/regressions/linetable/table-231-3.12.json");
  std::string wide = "\xff\xfe";
  for (const char c : text) wide += {c, '\0'};
  const auto save = [&](const std::string& input) {
    return Plumbline("repro - --save x --into .", input).status;
  };
  EXPECT_EQ(save(text), 0);
  EXPECT_EQ(save(wide), 0);
  Put("linetable/x.json", "toy");
  EXPECT_EQ(save(text), 2);
  EXPECT_EQ(Contents("linetable/x.json"), "toy");
}

}  // namespace
}  // namespace plumbline::cli
