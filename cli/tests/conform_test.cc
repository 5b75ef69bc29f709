#include <gmock/gmock.h>

#include <map>
#include <set>

#include "cli/tests/run_plumbline.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"
#include "targets/conformance/suite.h"
#include "targets/engine/subject.h"
#include "targets/linetable/pythons.h"

namespace plumbline::cli {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Words Adapter(const Words& bugs = {}) {
  Words words = {kPlumbline, "adapter"};
  for (const std::string& bug : bugs)
    words.insert(words.end(), {"--planted", bug});
  return words;
}

// In `script`, $REAL is our adapter.
Words Shell(const std::string& script) {
  return {"sh", "-c", Format("REAL='{} adapter'; {}", kPlumbline, script)};
}

Outcome Conform(const std::string& options, const Words& adapter) {
  Words words = {"conform"};
  for (const std::string_view word : Split(options, " "))
    words.emplace_back(word);
  // Long enough for a loaded machine, unless the test is about time.
  if (options.find("--timeout") == std::string::npos)
    words.insert(words.end(), {"--timeout", "30"});
  words.emplace_back("--");
  words.insert(words.end(), adapter.begin(), adapter.end());
  return RunPlumbline(words);
}

std::set<std::string> Causes(const Outcome& run) {
  const JsonView json = ParseJson(run.output, "the report");
  std::set<std::string> ids;
  for (const JsonView& group : json["groups"].Items())
    ids.insert(group["id"].String());
  return ids;
}

TEST(Conform, AnExampleHasTheEarlierRequestThatItNeeds) {
  const std::string forgets =
      "import os, subprocess, sys\n"
      "ours = subprocess.Popen([sys.argv[1], 'adapter'], stdin=-1, stdout=-1)\n"
      "for number, line in enumerate(sys.stdin.buffer):\n"
      "    os.write(ours.stdin.fileno(), line)\n"
      "    reply = ours.stdout.readline()\n"
      "    os.write(1, b'error\\n' if number >= 3 else reply)\n";
  EXPECT_THAT(Conform("--versions 3.12 --sampling",
                      {"python3", "-c", forgets, kPlumbline})
                  .output,
              HasSubstr("only after 3 earlier requests"));
}

TEST(Conform, OurDecoderPasses) {
  const Outcome run = Conform("", Adapter());
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.output, HasSubstr("0 failed, 0 warnings, 0 skipped"));
}

std::vector<const targets::PlantedBug*> LineTableBugs() {
  return PlantableIn(targets::FindSubject("linetable"));
}

class PlantedBug : public testing::TestWithParam<const targets::PlantedBug*> {};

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
      Conform("--json --versions " + python +
                  (bug.name == "size_cap" ? "" : " --max-table-size 1000"),
              Adapter({bug.name}));
  EXPECT_EQ(run.status, 1);
  const std::map<std::string_view, std::pair<std::string, std::string>>
      symptoms = {
          {"size_cap", {"valid_table_refused", "--max-table-size 4096"}},
          {"varint_overread", {"crash.", "heap-buffer-overflow"}},
          {"scan_to_nul", {"crash.", "heap-buffer-overflow"}},
          {"odd_length_overread", {"crash.", "heap-buffer-overflow"}},
          {"shift_overflow", {"crash.", "shift exponent"}},
          {"addition_overflow", {"crash.", "signed integer overflow"}}};
  if (!symptoms.contains(bug.name)) {
    EXPECT_THAT(Causes(run), testing::Contains(bug.name));
  } else {
    EXPECT_THAT(
        Causes(run),
        testing::Contains(testing::StartsWith(symptoms.at(bug.name).first)));
    EXPECT_THAT(run.output, HasSubstr(symptoms.at(bug.name).second));
  }
  for (const auto* other : LineTableBugs()) {
    if (other->name == bug.name) continue;
    EXPECT_THAT(Causes(run), Not(testing::Contains(other->name)));
  }
}

INSTANTIATE_TEST_SUITE_P(Conform, PlantedBug,
                         testing::ValuesIn(LineTableBugs()),
                         [](const auto& test) { return test.param->name; });

TEST(Conform, NamesSeveralFaultsAtOnce) {
  const Outcome run = Conform(
      "--json --versions 3.10",
      Adapter({"inclusive_range_end", "zero_width_skipped", "previous_line"}));
  EXPECT_THAT(Causes(run),
              testing::IsSupersetOf({"inclusive_range_end",
                                     "zero_width_skipped", "previous_line"}));
}

// As most real decoders do, these give their running line wherever they stop.
TEST(Conform, NamesFaultsBehindCommonHabitsWithTheWidestFirst) {
  for (const Words& bugs :
       {Words{"bytes_as_units"}, Words{"signed_address_delta"},
        Words{"units_as_bytes", "no_line_keeps_address"}}) {
    Words all = bugs;
    all.insert(all.end(), {"previous_line", "last_line_past_end"});
    const Outcome run =
        Conform("--json --sampling --versions 3.10", Adapter(all));
    const std::vector<JsonView> groups =
        ParseJson(run.output, "the report")["groups"].Items();
    for (size_t i = 0; i < bugs.size(); ++i)
      EXPECT_EQ(groups.at(i)["id"].String(), bugs[i]);
    EXPECT_THAT(Causes(run), Not(testing::Contains("wrong_line")));
    EXPECT_THAT(Causes(run), Not(testing::Contains("past_end")));
  }
}

TEST(Conform, GivesTheShareALookalikeAndAnExampleOfEachFormat) {
  const Outcome run =
      Conform("--versions 3.10,3.12", Adapter({"inclusive_range_end"}));
  EXPECT_THAT(
      run.output,
      HasSubstr("; or offset_stepped_back, which gives nearly the same"));
  EXPECT_THAT(run.output,
              testing::ContainsRegex(
                  "; [1-9][0-9.]*% of those on ordinary input, on 3.12"));
  EXPECT_THAT(run.output, HasSubstr("repeat: echo 3.10 "));
  EXPECT_THAT(run.output, HasSubstr("repeat: echo 3.12 "));
}

TEST(Conform, AnOlderFilesCountGivesNoVerdictUntilItIsWrittenAgain) {
  const harness::ScratchFolder folder;
  const std::string known = folder.Write("known", "3.9 wrong_line 100000\n");
  const std::string gate =
      "--sampling --versions 3.9 --known-failures " + known;
  const Words buggy = Adapter({"offset_stepped_on"});
  const Outcome run = Conform(gate, buggy);
  EXPECT_EQ(run.status, 2);
  const std::string lead = "To write the file again: ";
  ASSERT_THAT(run.output, HasSubstr(lead));
  const std::string command(
      SplitLines(std::string_view(run.output)
                     .substr(run.output.find(lead) + lead.size()))[0]);
  harness::Run({{"sh", "-c", command}}, 120);
  EXPECT_EQ(Conform(gate, buggy).status, 0);
}

TEST(Conform, AsksAboutAUsersOwnRegressions) {
  const harness::ScratchFolder folder;
  const std::string options = "--versions 3.9 --regressions " + folder.path();
  const Words adapter = Shell("$REAL | sed -u 's/424243/1/'");
  EXPECT_THAT(Conform(options, adapter).errors,
              HasSubstr("no regression file for linetable"));
  const auto write = [&](int line) {
    folder.Write(
        "a.json",
        Format(R"({{"version": 1, "subject": "linetable", "expected": [{}],
      "input": {{"python": "3.8", "first_line": 424242, "table": "0201", "offsets": [2]}}}})",
               line));
  };
  write(424243);
  EXPECT_THAT(Conform(options, adapter).output, HasSubstr("wanted: 424243"));
  write(7);
  EXPECT_THAT(Conform(options, adapter).errors,
              HasSubstr("a.json: it cannot judge"));
}

TEST(Conform, NamesNoTwoBugsThatUndoEachOther) {
  // Together they change only the answer for a negative offset.
  const Outcome run =
      Conform("--json --versions 3.10 --max-table-size 64",
              Adapter({"offset_stepped_on", "inclusive_range_end"}));
  EXPECT_THAT(Causes(run), testing::ElementsAre("negative_offset"));
}

TEST(Conform, NamesNoFaultThatIsNotThere) {
  const Outcome run = Conform("--json --versions 3.9",
                              Shell("$REAL | sed -u 's/[0-9][0-9]*/&7/g'"));
  EXPECT_THAT(Causes(run),
              ElementsAre("negative_line", "negative_offset", "wrong_line"));
}

TEST(Conform, ShowsAShrunkTableThatRepeatsAndItsSource) {
  const Outcome run =
      Conform("--json --versions 3.12", Adapter({"inclusive_range_end"}));
  const JsonView json = ParseJson(run.output, "the report");
  const JsonView example = json["groups"].Items().at(0)["example"];
  EXPECT_LE(example["table"].String().find(' '), 2 * 10U);
  EXPECT_THAT(example["source"].String(), HasSubstr("<- wanted"));
  EXPECT_EQ(harness::Run({{"sh", "-c", example["repeat"].String()}}, 60).output,
            example["got"].String() + "\n");
}

TEST(Conform, NamesTheOptionsThatFitAndThenPasses) {
  const Words adapter = Adapter(
      {"previous_line", "columns_from_1", "size_cap", "unsigned_offset"});
  const Outcome run = Conform("--versions 3.12", adapter);
  EXPECT_EQ(run.status, 1);
  const std::string lead = "To accept them, add: ";
  ASSERT_THAT(run.output, HasSubstr(lead));
  const std::string options(
      SplitLines(std::string_view(run.output)
                     .substr(run.output.find(lead) + lead.size()))[0]);
  EXPECT_THAT(options, HasSubstr("--max-table-size 4096"));
  EXPECT_EQ(Conform("--versions 3.12 " + options, adapter).status, 0);
}

TEST(Conform, ALineFromACutEntryFailsUnlessTablesAreTrusted) {
  const Words buggy = Adapter({"cut_table_gives_line"});
  const Outcome run = Conform("--versions 3.12", buggy);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.output, HasSubstr("To accept them, add: --trusts-tables"));
  EXPECT_EQ(Conform("--versions 3.12 --trusts-tables", buggy).status, 0);
}

TEST(Conform, SurvivesBrokenAdapters) {
  const std::vector<std::pair<std::string, std::string>> scripts = {
      {"read -r l; echo oh no >&2; kill -SEGV $$",
       "SIGSEGV with no reply\n  stderr: oh no"},
      {"head -n 1 | $REAL", "FAILED stops_early"},
      {"while read -r l; do echo 'a.c:1:2: runtime error: x' >&2; echo 1; done",
       "a sanitizer reported"},
      {"read -r l; exit 3", "1 answer checked, 1 failed"},
      {"cat /dev/zero", "FAILED flood_on_valid"},
      {"yes", "'y' is not an answer"},
      {"while read -r l; do printf '\\033[2J\\n'; done",
       "it replied '\\x1b[2J'"},
      {"while read -r l; do echo; done", "0 answers for"},
      {"while read -r l; do echo unsupported; done", "FAILED unsupported"}};
  for (const auto& [script, wanted] : scripts) {
    const Outcome run = Conform("--versions 3.9", Shell(script));
    EXPECT_EQ(run.status, 1) << script;
    EXPECT_THAT(run.output, HasSubstr(wanted));
  }
}

TEST(Conform, FindsTheRequestThatHangsAndGoesOn) {
  const Outcome run =
      Conform("--json --versions 3.9 --timeout 1 --max-table-size 4",
              Shell(R"(while read -r l; do case $l in *' -2') sleep 100;; esac
                                       set -- $l; shift 3; for o; do printf 'none '; done; echo; done)"));
  EXPECT_THAT(Causes(run), testing::IsSupersetOf(
                               {"hang_on_negative_offset", "missing_line"}));
}

TEST(Conform, TellsAnAdapterToFlush) {
  const Outcome run = Conform("--timeout 1", Shell("sed 's/.*/unsupported/'"));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.output, HasSubstr("does not flush"));
}

TEST(Conform, NoVersionFailsAndNoProgramCannotRun) {
  const Outcome run =
      Conform("", Shell("while read -r l; do echo unsupported; done"));
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.output, HasSubstr("supports no version"));
  EXPECT_EQ(Conform("", {"/no/such/adapter"}).status, 2);
}

TEST(Conform, AnAdapterThatTakesNoRequestCouldNotRun) {
  for (const char* script : {"true", "exit 3", "no-such-program",
                             "kill -SEGV $$", "echo usage", "sleep 100"}) {
    const Outcome run = Conform("--timeout 0.2", Shell(script));
    EXPECT_EQ(run.status, 2) << script;
    EXPECT_THAT(run.errors, HasSubstr("before it read a request"));
  }
}

TEST(Conform, AKnownCrashDoesNotExcuseAWorseOne) {
  const harness::ScratchFolder folder;
  const std::string known = folder.path() + "/known";
  const auto status = [&](const std::string& option, int longest_line) {
    const Words adapter = Shell(Format(
        R"(while read -r l && [ ${{#l}} -le {} ]; do echo "$l"; done | $REAL)",
        longest_line));
    return Conform("--versions 3.9 " + option + " " + known, adapter).status;
  };
  EXPECT_EQ(status("--write-known-failures", 9000), 1);
  EXPECT_EQ(status("--known-failures", 9000), 0);
  EXPECT_EQ(status("--write-known-failures", 1), 1);  // It leaves the file be.
  EXPECT_EQ(status("--known-failures", 9000), 0);
  EXPECT_EQ(status("--known-failures", 1), 1);
  folder.Write("known", "3.9 crash_on_valid.status_0\n");
  EXPECT_EQ(status("--known-failures", 1), 2);
}

TEST(Conform, ARepeatHasTheConventionsThatTheAdapterHad) {
  const Outcome run = RunPlumbline(
      {"conform", "--json", "--versions", "2.7", "--timeout", "30", "--", "sh",
       "-c", Format("{} adapter $PLUMBLINE_CONVENTIONS", kPlumbline)},
      "", {"PLUMBLINE_CONVENTIONS=--planted signed_line_delta"});
  const JsonView json = ParseJson(run.output, "the report");
  const JsonView example = json["groups"].Items().at(0)["example"];
  EXPECT_EQ(harness::Run({{"sh", "-c", example["repeat"].String()}}, 60).output,
            example["got"].String() + "\n");
}

TEST(Conform, RewritingKnownFailuresKeepsThoseThatDidNotRun) {
  const harness::ScratchFolder folder;
  const std::string known =
      folder.Write("known", "3.9 fixed\r3.12.1 wrong_line 7\r");
  Conform(
      Format("--versions 3.9 --known-failures {0} --write-known-failures {0}",
             known),
      Adapter());
  EXPECT_THAT(ReadFile(known), HasSubstr("\n3.12.1 wrong_line 7\n"));
  EXPECT_THAT(ReadFile(known), Not(HasSubstr("fixed")));
}

TEST(Conform, AVersionWithKnownFailuresMayNotBeDropped) {
  const harness::ScratchFolder folder;
  const std::string known = folder.Write(
      "known", "any inclusive_range_end\n3.9 signed_address_delta\n");
  const Outcome run = Conform(
      "--max-table-size 4 --known-failures " + known,
      Shell("sed -u s/^3.9/4.0/ | $REAL --planted inclusive_range_end"));
  EXPECT_TRUE(Says(run, 1, "FAILED unsupported"));
  EXPECT_THAT(run.output, HasSubstr("KNOWN inclusive_range_end"));
}

TEST(Conform, AKnownSymptomDoesNotHideANewBug) {
  const harness::ScratchFolder folder;
  const std::string known = folder.path() + "/known";
  const Words old_bug = Shell("$REAL | sed -u 's/^2 /77 /'");
  EXPECT_EQ(
      Conform("--versions 3.9 --write-known-failures " + known, old_bug).status,
      1);
  for (const char* seed : {"1", "2", "3"}) {
    EXPECT_EQ(Conform(Format("--versions 3.9 --seed {} --known-failures {}",
                             seed, known),
                      old_bug)
                  .status,
              0);
  }
  const Outcome worse =
      Conform("--versions 3.9 --seed 2 --known-failures " + known,
              Shell("$REAL | sed -u 's/^[23] /77 /'"));
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.output, HasSubstr("is not among the known failures"));
}

TEST(Conform, ThePageHasEachFindingAndKeepsTextAsText) {
  const Outcome run = Conform("--versions 2.7 --html -",
                              Shell("$REAL --planted signed_line_delta # <b>"));
  EXPECT_EQ(run.status, 1);
  for (const char* text :
       {"<strong>FAIL: ", "<td>2.7</td>",
        ">FAILED signed_line_delta: ", "<pre>", "&#60;b&#62;"})
    EXPECT_THAT(run.output, HasSubstr(text));
  EXPECT_THAT(run.output, Not(HasSubstr("<b>")));
}

TEST(Conform, KnownFailuresPassUntilTheyAreFixed) {
  const harness::ScratchFolder folder;
  const std::string known = folder.path() + "/known";
  const std::string junit = folder.path() + "/junit.xml";
  const Words buggy = Adapter({"signed_line_delta"});
  EXPECT_EQ(
      Conform("--versions 2.7 --write-known-failures " + known, buggy).status,
      1);
  EXPECT_THAT(ReadFile(known), HasSubstr("\n2.7 signed_line_delta "));
  EXPECT_EQ(Conform("--versions 2.7 --known-failures " + known, buggy).status,
            0);

  const Outcome fixed = Conform(
      Format("--versions 2.7 --known-failures {} --junit {}", known, junit),
      Shell("$REAL # <&>"));
  EXPECT_EQ(fixed.status, 1);
  EXPECT_THAT(fixed.output, HasSubstr("UNEXPECTED PASS"));
  EXPECT_THAT(ReadFile(junit),
              HasSubstr("<failure message=\"unexpected pass\">"));
  EXPECT_THAT(ReadFile(junit), Not(HasSubstr("<&>")));

  folder.Write("known", "version 4\n");
  EXPECT_THAT(Conform("--known-failures " + known, buggy).errors,
              HasSubstr("line 1: format version 4"));
}

}  // namespace
}  // namespace plumbline::cli
