// explain, adapter, compress and check, run as a user would.

#include "cli/tests/run_plumbline.h"
#include "support/json_value.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::cli {
namespace {

using Explain = InShell;
using Check = InShell;

TEST_F(Explain, ReadsRawAndTextFiles) {
  using namespace std::string_literals;
  // The third has a byte-order mark, and the fourth is in UTF-16.
  for (const std::string& contents :
       {"\xe7\x04"s, "[231, 4]\r\n"s, "\ufeffe704"s,
        std::string{'\xff', '\xfe', 'e', 0, '7', 0, '0', 0, '4', 0}}) {
    Put("table", contents);
    for (const std::string source : {"@table", "-"}) {
      EXPECT_THAT(
          Plumbline("explain --python 3.12 --json " + source, contents).output,
          HasSubstr(R"("table": "e704")"));
    }
  }
}

TEST_F(Explain, PointsAtTheBadByte) {
  EXPECT_SAYS(Plumbline("explain '[128, 0, 231]' --python 3.12.1"), 1,
              "truncated at byte 2\n  80 00 e7\n        ^^ 0xe7");
  EXPECT_SAYS(Plumbline("explain '[231]' --python 3.12 --json"), 1,
              R"("error": {"kind": "truncated", "byte": 0})");
}

TEST_F(Explain, LooksUpOffsets) {
  const std::string ask =
      "explain 8000d90405d80809 --python 3.12 --first-line 10 --offset ";
  EXPECT_SAYS(Plumbline(ask + "2"), 0, "Offset 2: line 11, columns 4 to 5");
  EXPECT_SAYS(Plumbline(ask + "-2"), 0, "Offset -2: line 10");
  EXPECT_SAYS(Plumbline(ask + "400"), 0, "not covered");
}

TEST_F(InShell, BadUsageExitsWithTwo) {
  for (const char* words :
       {"", "frobnicate", "explain e7", "explain e7 --python 3.99",
        "explain @missing --python 3.12", "check --time soon",
        "check --python ./missing", "compress missing --json"}) {
    const Outcome run = Plumbline(words);
    EXPECT_EQ(run.status, 2) << words;
    EXPECT_EQ(run.output, "");
    EXPECT_NE(run.errors, "");
  }
}

TEST(Adapter, FollowsTheProtocol) {
  const Outcome run =
      RunPlumbline({"adapter"},
                   "3.12 1 8000d90405d80809f503020506 0 8 400 -2\n"
                   "3.9 7 - 0\r\n3.12 1 e7 0\n3.12 1 e802 0\n"
                   "4.0 1 - 0\nhello\n2.7 1 000106c8 12");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.output,
            "1:1:0:0 2:4:4:5 none "
            "1\n7\nerror\n2:2:_:_\nunsupported\nunsupported\n202\n");
}

TEST(Adapter, StaysInStepAfterABadRequest) {
  const Outcome run = RunPlumbline({"adapter"}, "3.12 1 xyz 0 2\n3.9 7 - 0\n");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.output, "error error\n7\n");
  EXPECT_THAT(run.errors, HasSubstr("request 1: the table 'xyz'"));
}

TEST(Compress, PrintsTheRecordedLocations) {
  for (const std::string& path :
       ListFiles(PLUMBLINE_SOURCE_DIR "/regressions/inlining")) {
    const JsonView file = LoadJson(path);
    const auto wanted = targets::inlining::ReadProfile(file["expected"]);
    const Outcome run = RunPlumbline({"compress", path, "--json"});
    ASSERT_EQ(run.status, wanted.refusals.empty() ? 0 : 1) << path;
    if (run.status != 0) continue;
    EXPECT_EQ(run.output, Dump(targets::inlining::ToJson(wanted))) << path;
  }
}

TEST(Compress, NamesThePlaceOfBadInput) {
  const auto errors = [](const std::string& json) {
    const Outcome run = RunPlumbline({"compress", "-", "--json"}, json);
    EXPECT_NE(run.status, 0);
    return run.errors;
  };
  EXPECT_THAT(errors(R"({"symbols": [], "samples": [{"stack": ["0xg"]}]})"),
              HasSubstr("samples[0].stack[0]: expected an integer"));
  EXPECT_THAT(
      errors(R"({"symbols": [{"pc": 1, "function": "f", "parent": 1}],
                         "samples": [{"stack": [2, 1]}]})"),
      HasSubstr("samples[0].stack[1]: the inline parents of 0x1 form a cycle"));
  EXPECT_THAT(errors("{\n\"symbols\": ]"), HasSubstr("line 2"));
  EXPECT_THAT(errors(std::string(100000, '[')), HasSubstr("limit of 200"));
}

TEST_F(Check, RunsOnTheVectorsWithNoInterpreterAndSaysSo) {
  EXPECT_SAYS(
      RunPlumbline({"check", "--only", "regressions", "--only", "stdlib"}, "",
                   {"PATH=/nowhere", "HOME=/nowhere", "PYENV_ROOT",
                    "XDG_CACHE_HOME", "PLUMBLINE_RUNTIMES"}),
      0, "no interpreter was found", "PASS: 1 passed, 0 failed, 1 skipped");
}

TEST_F(Check, AsksARealInterpreter) {
  if (!harness::FindProgram("python3")) GTEST_SKIP() << "there is no python3";
  EXPECT_SAYS(
      Plumbline("check --only stdlib --only model --python python3 --time 1"),
      0, "PASS: 2 passed, 0 failed, 0 skipped");
}

}  // namespace
}  // namespace plumbline::cli
