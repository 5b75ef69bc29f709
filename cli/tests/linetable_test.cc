// explain, adapter, compress and check, run as a user would.
#include <gmock/gmock.h>

#include "cli/tests/run_plumbline.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/json_value.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::cli {
namespace {

using testing::HasSubstr;

TEST(Explain, ReadsRawAndTextFiles) {
  using namespace std::string_literals;
  const harness::ScratchFolder folder;
  for (const std::string& contents : {"\xe7\x04"s, "[231, 4]\r\n"s,
                                      "\xef\xbb\xbf"
                                      "e704"s,
                                      "\xff\xfe"
                                      "e\0"
                                      "7\0"
                                      "0\0"
                                      "4\0"s}) {
    for (const std::string& source :
         {"@" + folder.Write("table", contents), "-"s}) {
      EXPECT_THAT(
          RunPlumbline({"explain", source, "--python", "3.12", "--json"},
                       source == "-" ? contents : "")
              .output,
          HasSubstr(R"("table": "e704")"));
    }
  }
}

TEST(Explain, PointsAtTheBadByte) {
  const Outcome text =
      RunPlumbline({"explain", "[128, 0, 231]", "--python", "3.12.1"});
  EXPECT_EQ(text.status, 1);
  EXPECT_THAT(text.output,
              HasSubstr("truncated at byte 2\n  80 00 e7\n        ^^ 0xe7"));
  EXPECT_THAT(
      RunPlumbline({"explain", "[231]", "--python", "3.12", "--json"}).output,
      HasSubstr(R"("error": {"kind": "truncated", "byte": 0})"));
}

TEST(Explain, LooksUpOffsets) {
  const auto look_up = [](const char* offset) {
    return RunPlumbline({"explain", "8000d90405d80809", "--python", "3.12",
                         "--first-line", "10", "--offset", offset});
  };
  EXPECT_EQ(look_up("2").status, 0);
  EXPECT_THAT(look_up("2").output,
              HasSubstr("Offset 2: line 11, columns 4 to 5"));
  EXPECT_THAT(look_up("-2").output, HasSubstr("Offset -2: line 10"));
  EXPECT_THAT(look_up("400").output, HasSubstr("not covered"));
}

TEST(Command, BadUsageExitsWithTwo) {
  const std::vector<std::vector<std::string>> commands = {
      {},
      {"frobnicate"},
      {"explain", "e7"},
      {"explain", "e7", "--python", "3.99"},
      {"explain", "@/no/such/file", "--python", "3.12"},
      {"check", "--time", "soon"},
      {"check", "--python", "/no/such/python"},
      {"compress", "/no/such/file", "--json"}};
  for (const auto& words : commands) {
    const Outcome run = RunPlumbline(words);
    EXPECT_EQ(run.status, 2) << ShellCommand(words);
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

TEST(Check, RunsOnTheVectorsWithNoInterpreterAndSaysSo) {
  const Outcome run =
      RunPlumbline({"check", "--only", "regressions", "--only", "stdlib"}, "",
                   {"PATH=/nowhere", "HOME=/nowhere", "PYENV_ROOT",
                    "XDG_CACHE_HOME", "PLUMBLINE_RUNTIMES"});
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.output, HasSubstr("no interpreter was found"));
  EXPECT_THAT(run.output, HasSubstr("PASS: 1 passed, 0 failed, 1 skipped"));
}

TEST(Check, AsksARealInterpreter) {
  if (!harness::FindProgram("python3")) GTEST_SKIP() << "there is no python3";
  const Outcome run =
      RunPlumbline({"check", "--only", "stdlib", "--only", "model", "--python",
                    "python3", "--time", "1"});
  EXPECT_EQ(run.status, 0) << run.output;
  EXPECT_THAT(run.output, HasSubstr("PASS: 2 passed, 0 failed, 0 skipped"));
}

}  // namespace
}  // namespace plumbline::cli
