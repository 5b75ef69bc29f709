// fuzz, repro and conform on a user's decoder that has bugs, built with the
// kit.

#include "cli/tests/run_plumbline.h"
#include "harness/fuzz/triage.h"
#include "harness/fuzz/worker.h"
#include "harness/report/environment.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

// `rare` holds for one table of each format, so an engine adds no finding to
// those of the inputs that a test gives it. It fixes the first line too, as a
// wrong answer after a negative one has another cause.
constexpr const char* kDecoder = R"(#include <stdlib.h>
#include <plumbline/plumbline.h>
static volatile int sink;
static int byte_at(const uint8_t* table, size_t at) {{ return table[at]; }}
static void strip_pair(const uint8_t* t, size_t n) {{ sink = byte_at(t, n); }}
static void memo_find(const uint8_t* t, size_t n) {{ sink = byte_at(t, n); }}
static void abort_decode(void) {{ abort(); }}
static void slow_scan(const uint8_t* t) {{ for (int i = 0; i < 99999; ++i) sink = byte_at(t, 0); }}
__attribute__((no_sanitize("coverage")))
static int is_rare(int python, const uint8_t* t) {{
  return t[0] == (python > 310 ? 0x80 : 2) && t[1] == 77;
}}
__attribute__((no_sanitize("coverage")))
static int is_rarer(const uint8_t* t) {{
  return t[1] == 77 && t[3] == 23 && t[5] == 99 && t[7] == 43;
}}
plumbline_status plumbline_subject_lookup_line(int python, const uint8_t* table,
    size_t size, int32_t first_line, int32_t offset, int32_t* line) {{
  const int rare = first_line == 1 && size == 2 && is_rare(python, table);
  plumbline_status status =
      plumbline_lookup_line(python, table, size, first_line, offset, line);
  {}
  return status;
}})";
const std::string kRareOn310("\x06\x01\x00\x02\x4d", 5);
const std::string kRareOn312("\x00\x01\x00\x80\x4d", 5);
constexpr const char* kWrongOn310 =
    "if (rare && python == 310 && offset == 0) ++*line;";
constexpr const char* kNegativeOn310 =
    "if (rare && python == 310 && offset < 0) ++*line;";

class Kit : public WithFuzzers {
 protected:
  Kit() {
    Put("c/campaign.json", R"({"version": 1, "targets": [], "findings": []})");
    Put("c/corpus/fuzz/310", kRareOn310);
    Put("c/corpus/fuzz/312", kRareOn312);
  }

  // Makes the program `kind`: "fuzz" or "adapter".
  void Build(const std::string& bugs, const std::string& kind = "fuzz") {
    Put("decoder.c", Format(kDecoder, bugs));
    Must(Format(
        R"(clang $(command -v ld.lld >/dev/null && echo -fuse-ld=lld) \
        -g -fsanitize=address,undefined{} -I"$SOURCE"/decoders/include \
        decoder.c "$BUILD"/targets/linetable/libplumbline-{}-linetable.a \
        "$BUILD"/decoders/linetable/libplumbline.a -lstdc++ -lm -o {})",
        kind == "fuzz" ? ",fuzzer" : "", kind, kind));
  }

  Outcome Fuzz(const std::string& words = "", const std::string& setting = "") {
    return Shell(setting + " plumbline fuzz ./fuzz --time 1 -j 1 --dir c " +
                 words);
  }
  // With known failures, it asks the whole suite of each version.
  Outcome Gate(const std::string& words, const char* versions = "3.10,3.12") {
    return Fuzz(words,
                Format("PLUMBLINE_CONVENTIONS='--versions {}'", versions));
  }
  Outcome Conform(const std::string& option) {
    return Plumbline("conform --versions 3.10 --timeout 30 " + option +
                     " known -- ./adapter");
  }
  Outcome RunAlone(const std::string& input, const char* passed_over,
                   const char* setting = "") {
    Put("input", input);
    return Shell(Format("{} PLUMBLINE_PASS_OVER='{}' ./fuzz input", setting,
                        passed_over));
  }

  // That key of each open finding.
  Words Open(const char* key = "cause") {
    Words values;
    const JsonView ledger = LoadJson(Path("c/campaign.json"));
    for (const JsonView& finding : ledger["findings"].Items()) {
      if (!finding["fixed"].Bool()) values.push_back(finding[key].String());
    }
    return values;
  }
  // As release 0.1.0 recorded a finding.
  void WriteReleasedCampaign(const std::string& cause,
                             const std::string& input) {
    Json ledger =
        LoadJson(PLUMBLINE_SOURCE_DIR "/ci/released/v1/campaign/campaign.json")
            .json();
    ledger["findings"][0].update(Json{{"target", "fuzz"},
                                      {"group", "fuzz"},
                                      {"cause", cause},
                                      {"input", "findings/fuzz/old"},
                                      {"fuzzer", RealPath(Path("fuzz"))},
                                      {"planted", ""}});
    Put("c/campaign.json", Dump(ledger));
    Put("c/findings/fuzz/old", input);
  }
  std::string Paste(const std::string& command) {
    return Shell(R"(env -i PATH="$PATH" sh -c )" + ShellQuote(command)).output;
  }
};

TEST_F(Kit, TheEngineSeesALeak) {
  Build("static void* volatile block; if (rare) block = malloc(7), block = 0;");
  harness::Worker worker(harness::UsersFuzzer(Path("fuzz")),
                         {Path("c/corpus/fuzz"), Path("w"), 231});
  ASSERT_TRUE(worker.Ended(Now() + 120));
  EXPECT_THAT(harness::ListWorkerFiles(Path("w")).crashes,
              ElementsAre(HasSubstr("/leak-")));
}

TEST_F(Kit, AHangIsPlacedInItsLoopWhateverThatCalls) {
  Build("while (rare) slow_scan(table);");
  Put("input", kRareOn310);
  EXPECT_EQ(harness::PlaceHang({{Path("fuzz"), Path("input")}}).id,
            "crash.hang@plumbline_subject_lookup_line");
}

TEST_F(Kit, TwoCallersAreTwoFindingsAndAReleasedOneIsRenamed) {
  Build(R"(if (rare && python == 310) strip_pair(table, size);
           if (rare && python == 312) memo_find(table, size);)");
  WriteReleasedCampaign("heap-buffer-overflow in byte_at", kRareOn310);
  EXPECT_EQ(Fuzz().status, 1);
  const std::string from =
      "heap-buffer-overflow at decoder.c:4 in byte_at from ";
  EXPECT_THAT(Open(), ElementsAre(from + "strip_pair", from + "memo_find"));
  EXPECT_EQ(Open("input").at(0), "findings/fuzz/old");
  EXPECT_THAT(Plumbline("repro c").output, HasSubstr("2 distinct findings"));

  // The first finding's input now dies of the second's cause.
  Build(
      "if (rare && (python == 310 || python == 312)) memo_find(table, size);");
  EXPECT_EQ(Fuzz().status, 1);
  EXPECT_THAT(Open(), ElementsAre(from + "memo_find"));
  EXPECT_TRUE(Exists(Path("c/findings/fuzz/old")));
}

TEST_F(Kit, ACauseBehindAnotherIsFoundRepeatedAndFixed) {
  Build(std::string(kWrongOn310) + kNegativeOn310);
  const auto run_alone = [&](const char* passed_over) {
    return RunAlone(kRareOn310, passed_over,
                    "PLUMBLINE_CONVENTIONS='--versions 3.10,3.12'");
  };
  EXPECT_THAT(run_alone("3.12 wrong line").errors,
              HasSubstr("FINDING: wrong line"));
  EXPECT_THAT(run_alone("3.10 wrong line").errors,
              HasSubstr("FINDING: a negative"));
  EXPECT_EQ(run_alone("3.10").status, 0);

  EXPECT_EQ(Fuzz("", "PLUMBLINE_PASS_OVER=3.10").status, 1);
  EXPECT_THAT(Open("id"), ElementsAre("wrong_line", "negative_offset"));
  EXPECT_THAT(Paste("PLUMBLINE_PASS_OVER=3.10 " + Open("command").at(1)),
              HasSubstr("a negative offset does not"));
  Build(kWrongOn310);
  Fuzz();
  EXPECT_THAT(Open("id"), ElementsAre("wrong_line"));
  EXPECT_THAT(Contents("c/report.html"), HasSubstr("Fixed: a negative"));
}

TEST_F(Kit, KnownFindingsPassUntilOneIsNewOrFixed) {
  // Beyond an engine's luck, as a few more hits would starve so short a run.
  const std::string dies = "if (size == 8 && is_rarer(table)) abort_decode();";
  Put("c/corpus/fuzz/rarer", kRareOn312 + "\x80\x17\x80\x63\x80\x2b");
  const std::string gate = "--known-failures known --junit junit";
  Build(kWrongOn310 + dies);
  const Outcome first = Gate("--write-known-failures known");
  EXPECT_EQ(first.status, 1);
  ASSERT_TRUE(Exists(Path("known"))) << first.output;
  EXPECT_THAT(Contents("known"), HasSubstr("\n3.10 wrong_line beyond\n"));
  EXPECT_THAT(Contents("known"),
              HasSubstr("\nany crash.ABRT@abort_decode beyond\n"));
  Put("known", Contents("known") + "3.9 fuzz.never_found\n");
  EXPECT_SAYS(Gate(gate), 0, "could not check them: 1 known failure");
  EXPECT_THAT(Contents("junit"), HasSubstr(R"(failures="0" errors="0")"));

  // The crash is fixed, and the wrong line is now on another version too.
  Build(
      "if (rare && (python == 310 || python == 312) && offset == 0) ++*line;");
  EXPECT_SAYS(Gate(gate), 1, "UNEXPECTED PASS: 'any crash.ABRT");
  EXPECT_THAT(Open("meaning"),
              ElementsAre(HasSubstr("Python 3.10"), HasSubstr("Python 3.12")));
  EXPECT_THAT(Contents("junit"),
              HasSubstr(R"(name="3.12 wrong_line"><failure)"));
  Gate("--known-failures known --write-known-failures known");
  EXPECT_THAT(Contents("known"), HasSubstr("never_found"));
  EXPECT_EQ(Gate(gate).status, 0);
  EXPECT_EQ(Fuzz("--junit c/campaign.json").status, 2);
}

TEST_F(Kit, AFaultThatConformNamedExcusesOnlyItsOwnAnswers) {
  const std::string fault =
      "if (python == 309 && size == 0 && offset >= 0) *line = 0;";
  Put("c/corpus/fuzz/empty", std::string("\x05\x01\x00", 3));
  Put("c/corpus/fuzz/309", std::string("\x05\x01\x00\x02\x4d", 5));
  Put("known", "3.9 empty_table_gives_0\n3.10 wrong_line beyond\n");
  Build(fault + kWrongOn310);
  EXPECT_SAYS(Gate("--known-failures known", "3.9,3.10"), 0, "PASS");
  EXPECT_THAT(Paste(Open("command").at(1)) + Paste(Open("command").at(0)),
              HasSubstr("FINDING: empty table"));
  EXPECT_THAT(Fuzz().output, Not(HasSubstr("fixed")));
  Build(fault + kWrongOn310 +
        "if (rare && python == 309 && offset == 0) ++*line;");
  EXPECT_EQ(Gate("--known-failures known", "3.9,3.10").status, 1);
}

TEST_F(Kit, ARestLeavesOutOnlyWhatCrashes) {
  Build(R"(if (python != 309) return PLUMBLINE_UNSUPPORTED;
           if (size == 1 || (size == 4 && offset < 0) || rare) abort_decode();)");
  const auto survives = [&](const char* table, const char* resting) {
    const std::string input = std::string("\x05\x01\x00", 3) + table;
    return RunAlone(input, resting, "ASAN_OPTIONS=symbolize=0").status == 0;
  };
  EXPECT_FALSE(survives("\x02", ""));
  EXPECT_TRUE(survives("\x02", "3.9 damaged"));
  EXPECT_FALSE(survives("\x02\x01\x02\x01", "3.9 damaged"));
  // With no other version to fuzz, it still asks what an interpreter would.
  EXPECT_TRUE(survives("\x02\x01\x02\x01", "3.9"));
  EXPECT_FALSE(survives("\x02\x4d", "3.9"));
  EXPECT_EQ(harness::UsersFuzzer(Path("fuzz"))
                .RestEntry(std::string("\x05\x01\x00\x02", 4)),
            "3.9 damaged");
}

TEST_F(Kit, ARestAsksAboutNoTableButTheInputs) {
  Build("if (size > 0) abort_decode();");
  EXPECT_EQ(RunAlone(std::string("\0\1\0", 3), "3.9").status, 0);
}

TEST_F(Kit, AWrongAnswerIsTriedOnEveryVersion) {
  Build("if (rare && python > 308 && python < 311 && offset == 0) ++*line;");
  Gate("--write-known-failures known", "3.9,3.10");
  EXPECT_THAT(Contents("known"), HasSubstr("\n3.9 wrong_line beyond\n"));
}

TEST_F(Kit, AFindingKeepsItsConventions) {
  const std::string half_a_pair("\x06\x01\x00\x02", 4);
  const std::string lenient =
      "if (python == 310 && size == 1 && offset >= 0) return *line = 1, "
      "PLUMBLINE_OK;";
  Put("c/corpus/fuzz/half", half_a_pair);
  Build(lenient);
  EXPECT_EQ(Fuzz("", "PLUMBLINE_CONVENTIONS='--strict --versions 3.10'").status,
            1);
  EXPECT_THAT(Paste(Open("command").at(0)),
              HasSubstr("repeat: PLUMBLINE_CONVENTIONS='--strict --versions "
                        "3.10' plumbline repro"));
  EXPECT_EQ(Plumbline("repro c").status, 1);
  EXPECT_THAT(Fuzz().output, HasSubstr("under the conventions that found it"));
  EXPECT_THAT(Open("id"), ElementsAre("line_past_damage"));
  WriteReleasedCampaign(Open().at(0), half_a_pair);
  EXPECT_EQ(Fuzz().status, 1);
}

TEST_F(Kit, AKnownCrashHidesNoOtherOffsetOfItsRequest) {
  const std::string crash =
      "if (size == 4 && first_line > 0 && offset == 0) abort_decode();";
  Build(crash, "adapter");
  ASSERT_EQ(Conform("--write-known-failures").status, 1);
  EXPECT_EQ(Conform("--known-failures").status, 0);
  Build(crash + "if (size == 4 && first_line > 0 && offset == 2) ++*line;",
        "adapter");
  EXPECT_SAYS(Conform("--known-failures"), 1, "FAILED wrong_line");
}

TEST_F(Kit, InConformAKnownCrashHidesNoOther) {
  const std::string often =
      "if (size == 8 && offset == 0) strip_pair(table, size);";
  Build(often, "adapter");
  Conform("--write-known-failures");
  EXPECT_THAT(Contents("known"),
              HasSubstr("3.10 crash.heap-buffer-overflow@byte_at/strip_pair "));
  Put("known", Contents("known") + "any fuzz.hang\n");
  // One of the last questions has a table of that size.
  Build("\n\n" + often + "if (size == 8400) abort_decode();", "adapter");
  const Outcome run = Conform("--known-failures");
  EXPECT_SAYS(run, 1, "KNOWN crash.heap-buffer-overflow",
              "FAILED crash.ABRT@abort_decode");
  EXPECT_THAT(run.output, Not(HasSubstr("UNEXPECTED")));
}

}  // namespace
}  // namespace plumbline::cli
