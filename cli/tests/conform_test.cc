// `conform` on line tables, with our own adapter and with broken ones.
#include <map>
#include <set>

#include "cli/tests/run_plumbline.h"
#include "targets/conformance/suite.h"

namespace plumbline::cli {
namespace {

using testing::IsSupersetOf;

// Our adapter, with those bugs.
std::string Ours(const Words& bugs = {}) {
  std::string command = "plumbline adapter";
  for (const std::string& bug : bugs) command += " --planted " + bug;
  return command;
}

std::string Script(const std::string& lines) {
  return "sh -c " + ShellQuote(lines);
}

std::vector<JsonView> Groups(const Outcome& run) {
  return JsonOf(run)["groups"].Items();
}

std::set<std::string> Causes(const Outcome& run) {
  std::set<std::string> ids;
  for (const JsonView& group : Groups(run)) ids.insert(group["id"].String());
  return ids;
}

// The rest of the line that `lead` starts.
std::string Advice(const Outcome& run, const std::string& lead) {
  EXPECT_THAT(run.output, HasSubstr(lead));
  const std::string rest =
      run.output.substr(run.output.find(lead) + lead.size());
  return rest.substr(0, rest.find('\n'));
}

class Conform : public InShell {
 protected:
  Outcome Ask(const std::string& options, const std::string& adapter) {
    // Long enough for a loaded machine, unless the test is about time.
    return Plumbline(
        Format("conform {} {} -- {}", options,
               Contains(options, "--timeout") ? "" : "--timeout 30", adapter));
  }
  void ExpectItRepeats(const JsonView& example) {
    EXPECT_EQ(Shell(example["repeat"].String()).output,
              example["got"].String() + "\n");
  }
};

TEST_F(Conform, AnExampleHasTheEarlierRequestThatItNeeds) {
  Put("forgets.py", R"(import os, subprocess, sys
ours = subprocess.Popen(['plumbline', 'adapter'], stdin=-1, stdout=-1)
for number, line in enumerate(sys.stdin.buffer):
    os.write(ours.stdin.fileno(), line)
    reply = ours.stdout.readline()
    os.write(1, b'error\n' if number >= 3 else reply))");
  EXPECT_SAYS(Ask("--versions 3.12 --sampling", "python3 forgets.py"), 1,
              "only after 3 earlier requests");
}

TEST_F(Conform, OurDecoderPasses) {
  EXPECT_SAYS(Ask("", Ours()), 0, "0 failed, 0 warnings, 0 skipped");
}

std::vector<const targets::PlantedBug*> LineTableBugs() {
  return PlantableIn(targets::FindSubject("linetable"));
}

class PlantedBug
    : public Conform,
      public testing::WithParamInterface<const targets::PlantedBug*> {};

TEST_P(PlantedBug, IsCaughtAndNamed) {
  const targets::PlantedBug& bug = *GetParam();
  if (bug.needs_sanitizer && !targets::kSanitized) {
    GTEST_SKIP() << "this build has no sanitizer";
  }
  const std::string python = Contains(bug.target, "py27")    ? "2.7"
                             : Contains(bug.target, "py36")  ? "3.9"
                             : Contains(bug.target, "py310") ? "3.10"
                                                             : "3.12";
  const Outcome run =
      Ask("--json --versions " + python +
              (bug.name == "size_cap" ? "" : " --max-table-size 1000"),
          Ours({bug.name}));
  EXPECT_EQ(run.status, 1);
  const std::map<std::string_view, std::pair<std::string, std::string>>
      symptoms = {
          {"size_cap", {"valid_table_refused", "--max-table-size 4096"}},
          {"varint_overread", {"crash.", "heap-buffer-overflow"}},
          {"scan_to_nul", {"crash.", "heap-buffer-overflow"}},
          {"odd_length_overread", {"crash.", "heap-buffer-overflow"}},
          {"shift_overflow", {"crash.", "shift exponent"}},
          {"addition_overflow", {"crash.", "signed integer overflow"}}};
  if (const auto symptom = symptoms.find(bug.name); symptom != symptoms.end()) {
    const auto& [start, text] = symptom->second;
    EXPECT_THAT(Causes(run), testing::Contains(testing::StartsWith(start)));
    EXPECT_THAT(run.output, HasSubstr(text));
  } else {
    EXPECT_THAT(Causes(run), testing::Contains(bug.name));
  }
  for (const auto* other : LineTableBugs()) {
    if (other->name == bug.name) continue;
    EXPECT_THAT(Causes(run), Not(testing::Contains(other->name)));
  }
}

INSTANTIATE_TEST_SUITE_P(Conform, PlantedBug,
                         testing::ValuesIn(LineTableBugs()),
                         [](const auto& test) { return test.param->name; });

TEST_F(Conform, NamesSeveralFaultsAtOnce) {
  const Words bugs = {"inclusive_range_end", "zero_width_skipped",
                      "previous_line"};
  EXPECT_THAT(Causes(Ask("--json --versions 3.10", Ours(bugs))),
              IsSupersetOf(bugs));
}

// As most real decoders do, these give their running line wherever they stop.
TEST_F(Conform, NamesFaultsBehindCommonHabitsWithTheWidestFirst) {
  for (const Words& bugs :
       {Words{"bytes_as_units"}, Words{"signed_address_delta"},
        Words{"units_as_bytes", "no_line_keeps_address"}}) {
    Words all = bugs;
    all.insert(all.end(), {"previous_line", "last_line_past_end"});
    const Outcome run = Ask("--json --sampling --versions 3.10", Ours(all));
    for (size_t i = 0; i < bugs.size(); ++i)
      EXPECT_EQ(Groups(run).at(i)["id"].String(), bugs[i]);
    EXPECT_THAT(Causes(run), Not(testing::Contains("wrong_line")));
    EXPECT_THAT(Causes(run), Not(testing::Contains("past_end")));
  }
}

TEST_F(Conform, GivesTheShareALookalikeAndAnExampleOfEachFormat) {
  const Outcome run =
      Ask("--versions 3.10,3.12", Ours({"inclusive_range_end"}));
  EXPECT_SAYS(run, 1, "; or offset_stepped_back, which gives nearly the same",
              "repeat: echo 3.10 ", "repeat: echo 3.12 ");
  EXPECT_THAT(run.output,
              testing::ContainsRegex(
                  "; [1-9][0-9.]*% of those on ordinary input, on 3.12"));
}

TEST_F(Conform, AnOlderFilesCountGivesNoVerdictUntilItIsWrittenAgain) {
  Put("known", "3.9 wrong_line 100000\n");
  const std::string gate = "--sampling --versions 3.9 --known-failures known";
  const Outcome run = Ask(gate, Ours({"offset_stepped_on"}));
  EXPECT_EQ(run.status, 2);
  Shell(Advice(run, "To write the file again: "));
  EXPECT_EQ(Ask(gate, Ours({"offset_stepped_on"})).status, 0);
}

TEST_F(Conform, AsksAboutAUsersOwnRegressions) {
  const auto ask = [&] {
    return Ask("--versions 3.9 --regressions .",
               Script("plumbline adapter | sed -u s/424243/1/"));
  };
  EXPECT_SAYS(ask(), 2, "no regression file for linetable");
  Put("a.json", R"({"version": 1, "subject": "linetable", "expected": [424243],
      "input": {"python": "3.8", "first_line": 424242, "table": "0201", "offsets": [2]}})");
  EXPECT_SAYS(ask(), 1, "wanted: 424243");
  Must("sed -i s/424243/7/ a.json");
  EXPECT_SAYS(ask(), 2, "a.json: it cannot judge");
}

TEST_F(Conform, NamesNoTwoBugsThatUndoEachOther) {
  // Together they change only the answer for a negative offset.
  const Outcome run = Ask("--json --versions 3.10 --max-table-size 64",
                          Ours({"offset_stepped_on", "inclusive_range_end"}));
  EXPECT_THAT(Causes(run), ElementsAre("negative_offset"));
}

TEST_F(Conform, NamesNoFaultThatIsNotThere) {
  const Outcome run =
      Ask("--json --versions 3.9",
          Script("plumbline adapter | sed -u 's/[0-9][0-9]*/&7/g'"));
  EXPECT_THAT(Causes(run),
              ElementsAre("negative_line", "negative_offset", "wrong_line"));
}

TEST_F(Conform, ShowsAShrunkTableThatRepeatsAndItsSource) {
  const Outcome run =
      Ask("--json --versions 3.12", Ours({"inclusive_range_end"}));
  const JsonView example = Groups(run).at(0)["example"];
  EXPECT_LE(example["table"].String().find(' '), 2 * 10U);
  EXPECT_THAT(example["source"].String(), HasSubstr("<- wanted"));
  ExpectItRepeats(example);
}

TEST_F(Conform, NamesTheOptionsThatFitAndThenPasses) {
  for (const auto& [bugs, option] :
       {std::pair(Words{"cut_table_gives_line"}, "--trusts-tables"),
        {{"previous_line", "columns_from_1", "size_cap", "unsigned_offset"},
         "--max-table-size 4096"}}) {
    const Outcome run = Ask("--versions 3.12", Ours(bugs));
    EXPECT_EQ(run.status, 1);
    const std::string options = Advice(run, "To accept them, add: ");
    EXPECT_TRUE(bugs.size() == 1 ? options == option
                                 : Contains(options, option))
        << options;
    EXPECT_EQ(Ask("--versions 3.12 " + options, Ours(bugs)).status, 0);
  }
}

TEST_F(Conform, SurvivesBrokenAdapters) {
  const std::vector<std::pair<std::string, std::string>> scripts = {
      {"read -r l; echo oh no >&2; kill -SEGV $$",
       "SIGSEGV with no reply\n  stderr: oh no"},
      {"head -n 1 | plumbline adapter", "FAILED stops_early"},
      {"while read -r l; do echo 'a.c:1:2: runtime error: x' >&2; echo 1; done",
       "a sanitizer reported"},
      {"read -r l; exit 3", "1 answer checked, 1 failed"},
      {"cat /dev/zero", "FAILED flood_on_valid"},
      {"yes", "'y' is not an answer"},
      {"while read -r l; do printf '\\033[2J\\n'; done",
       "it replied '\\x1b[2J'"},
      {"while read -r l; do echo; done", "0 answers for"},
      {"while read -r l; do echo unsupported; done", "FAILED unsupported"}};
  for (const auto& [script, wanted] : scripts)
    EXPECT_SAYS(Ask("--versions 3.9", Script(script)), 1, wanted) << script;
}

TEST_F(Conform, FindsTheRequestThatHangsAndGoesOn) {
  const Outcome run =
      Ask("--json --versions 3.9 --timeout 1 --max-table-size 4",
          Script(R"(while read -r l; do case $l in *' -2') sleep 100;; esac
                    set -- $l; shift 3; for o; do printf 'none '; done; echo; done)"));
  EXPECT_THAT(Causes(run),
              IsSupersetOf({"hang_on_negative_offset", "missing_line"}));
}

TEST_F(Conform, AStallIsNoFindingIfTheReplyComes) {
  // Its third request waits until another adapter starts, and then for `more`.
  const auto stalling = [&](const std::string& more) {
    return Ask("--versions 3.9", Script(R"(rm -f stalled; while read -r l; do
        [ $((n += 1)) != 3 ] || [ -e once ] || { touch once stalled
          while [ -e stalled ]; do sleep 0.1; done; sleep )" +
                                        more + R"(; }
        echo "$l"; done | plumbline adapter)"));
  };
  EXPECT_SAYS(stalling("0"), 0, "PASS");
  Must("rm once");
  EXPECT_SAYS(stalling("100"), 1, "FAILED stops_early");
}

TEST_F(Conform, TellsAnAdapterToFlush) {
  EXPECT_SAYS(Ask("--timeout 1", "sed 's/.*/unsupported/'"), 1,
              "does not flush");
}

TEST_F(Conform, NoVersionFailsAndNoProgramCannotRun) {
  EXPECT_SAYS(Ask("", "sed -u 's/.*/unsupported/'"), 1, "supports no version");
  EXPECT_EQ(Ask("--versions 2.7", "/no/such/adapter").status, 2);
}

TEST_F(Conform, AnAdapterThatTakesNoRequestCouldNotRun) {
  for (const char* script : {"true", "exit 3", "no-such-program",
                             "kill -SEGV $$", "echo usage", "sleep 100"}) {
    EXPECT_SAYS(Ask("--versions 2.7 --timeout 0.2", Script(script)), 2,
                "before it read a request")
        << script;
  }
}

TEST_F(Conform, AKnownCrashDoesNotExcuseAWorseOne) {
  const auto status = [&](const std::string& option, int longest_line) {
    const std::string adapter = Script(Format(
        R"(while read -r l && [ ${{#l}} -le {} ]; do echo "$l"; done | plumbline adapter)",
        longest_line));
    return Ask("--versions 3.9 " + option + " known", adapter).status;
  };
  EXPECT_EQ(status("--write-known-failures", 9000), 1);
  EXPECT_EQ(status("--known-failures", 9000), 0);
  EXPECT_EQ(status("--write-known-failures", 1), 1);  // It leaves the file be.
  EXPECT_EQ(status("--known-failures", 9000), 0);
  EXPECT_EQ(status("--known-failures", 1), 1);
  Put("known", "3.9 crash_on_valid.status_0\n");
  EXPECT_EQ(status("--known-failures", 1), 2);
}

TEST_F(Conform, ARepeatHasTheConventionsThatTheAdapterHad) {
  const Outcome run = Shell(
      "PLUMBLINE_CONVENTIONS='--planted signed_line_delta' plumbline conform "
      "--json --versions 2.7 --timeout 30 -- " +
      Script("plumbline adapter $PLUMBLINE_CONVENTIONS"));
  ExpectItRepeats(Groups(run).at(0)["example"]);
}

TEST_F(Conform, RewritingKnownFailuresKeepsThoseThatDidNotRun) {
  Put("known", "3.9 fixed\r3.12.1 wrong_line 7\r");
  Ask("--versions 3.9 --known-failures known --write-known-failures known",
      Ours());
  EXPECT_THAT(Contents("known"), HasSubstr("\n3.12.1 wrong_line 7\n"));
  EXPECT_THAT(Contents("known"), Not(HasSubstr("fixed")));
}

TEST_F(Conform, AVersionWithKnownFailuresMayNotBeDropped) {
  Put("known", "any inclusive_range_end\n3.9 signed_address_delta\n");
  EXPECT_SAYS(
      Ask("--max-table-size 4 --known-failures known",
          Script("sed -u s/^3.9/4.0/ | " + Ours({"inclusive_range_end"}))),
      1, "FAILED unsupported", "KNOWN inclusive_range_end");
}

TEST_F(Conform, AKnownSymptomDoesNotHideANewBug) {
  const auto ask = [&](const std::string& options, const char* spoilt) {
    return Ask(
        "--versions 3.9 " + options + " known",
        Script(Format("plumbline adapter | sed -u 's/^{} /77 /'", spoilt)));
  };
  EXPECT_EQ(ask("--write-known-failures", "2").status, 1);
  for (const char* seed : {"1", "2", "3"})
    EXPECT_EQ(ask(Format("--seed {} --known-failures", seed), "2").status, 0);
  EXPECT_SAYS(ask("--seed 2 --known-failures", "[23]"), 1,
              "is not among the known failures");
}

TEST_F(Conform, ThePageHasEachFindingAndKeepsTextAsText) {
  const Outcome run = Ask("--versions 2.7 --html -",
                          Script(Ours({"signed_line_delta"}) + " # <b>"));
  EXPECT_EQ(run.status, 1);
  for (const char* text :
       {"<strong>FAIL: ", "<td>2.7</td>",
        ">FAILED signed_line_delta: ", "<pre>", "&#60;b&#62;"})
    EXPECT_THAT(run.output, HasSubstr(text));
  EXPECT_THAT(run.output, Not(HasSubstr("<b>")));
}

TEST_F(Conform, KnownFailuresPassUntilTheyAreFixed) {
  const std::string gate = "--versions 2.7 --known-failures known";
  const std::string buggy = Ours({"signed_line_delta"});
  EXPECT_EQ(Ask("--versions 2.7 --write-known-failures known", buggy).status,
            1);
  EXPECT_THAT(Contents("known"), HasSubstr("\n2.7 signed_line_delta "));
  EXPECT_EQ(Ask(gate, buggy).status, 0);

  EXPECT_SAYS(Ask(gate + " --junit junit", Script(Ours() + " # <&>")), 1,
              "UNEXPECTED PASS");
  EXPECT_THAT(Contents("junit"),
              HasSubstr("<failure message=\"unexpected pass\">"));
  EXPECT_THAT(Contents("junit"), Not(HasSubstr("<&>")));

  Put("known", "version 4\n");
  EXPECT_SAYS(Ask(gate, buggy), 2, "line 1: format version 4");
}

}  // namespace
}  // namespace plumbline::cli
