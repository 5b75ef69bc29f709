#include <gmock/gmock.h>

#include "cli/tests/run_plumbline.h"
#include "harness/process/scratch.h"
#include "support/files.h"

namespace plumbline::cli {
namespace {

using testing::HasSubstr;

class Files : public testing::Test {
 protected:
  // In `line`, $P is the command, and $CONFORM a quick run of it.
  harness::Completed Shell(const std::string& line) {
    const std::string command = kPlumbline;
    return harness::Run(
        {{"sh", "-c", line},
         {"P=" + command,
          "CONFORM=" + command +
              " conform --versions 3.9 --max-table-size 2 --timeout 30"},
         folder_.path()},
        240);
  }

  const harness::ScratchFolder folder_;
};

TEST_F(Files, NoOutputReplacesAnInputOfAnotherFormat) {
  const std::string stacks = R"({"symbols": [], "samples": [{"stack": [17]}]})";
  const std::string path = folder_.Write("in", stacks);
  ASSERT_TRUE(Shell("ln in hard && ln -s in soft && cp /bin/true elf").ok());
  for (const char* line :
       {"$P compress in -o in", "$P compress in -o hard",
        "$P compress soft -o ./in", "$P compress - -o in <in",
        "$P compress in -o - >>in", "$P compress in -o elf",
        "$CONFORM --junit in -- python3 in",
        "$CONFORM --junit in -- sh -c 'python3 in'",
        "chmod +x in; PATH=$PWD; cd /; $CONFORM --junit $PATH/hard -- in",
        "$P probe --junit in -- 'python3 in {pid}'",
        "$CONFORM --known-failures in --junit soft -- $P adapter",
        "$CONFORM --junit new --write-known-failures ./new -- $P adapter"}) {
    const harness::Completed run = Shell(line);
    EXPECT_EQ(run.Describe(), "exited with status 2") << line;
    EXPECT_THAT(run.errors, HasSubstr("would overwrite")) << line;
    EXPECT_EQ(ReadFile(path), stacks) << line;
  }
  EXPECT_TRUE(
      Shell("$P compress in -o a && $P compress in -o - | $P merge a - -o a")
          .ok());
}

TEST_F(Files, StandardOutputIsAStreamThatHoldsOnlyTheFile) {
  for (const std::string name : {"-", "/dev/stdout", "/dev/fd/1"}) {
    const harness::Completed run =
        Shell("{ echo a; $CONFORM --junit " + name +
              " -- $P adapter; echo z; } >log; cat log; ls");
    EXPECT_THAT(run.output, testing::StartsWith("a\n<?xml"));
    EXPECT_THAT(run.output, testing::EndsWith("</testsuites>\nz\nlog\n"));
    EXPECT_THAT(run.errors, HasSubstr("PASS"));
  }
  EXPECT_THAT(Shell("$CONFORM --json --junit - -- $P adapter").errors,
              HasSubstr("cannot share"));
}

TEST_F(Files, AnEmptyNameAsksForNoFile) {
  EXPECT_TRUE(
      Shell("$CONFORM --junit '' --write-known-failures '' -- $P adapter")
          .ok());
  EXPECT_EQ(Shell("ls -A").output, "");
}

TEST_F(Files, AnEndlessRequestIsRefused) {
  EXPECT_THAT(Shell("$P adapter </dev/zero").errors,
              HasSubstr("over the limit of 64 MiB"));
}

}  // namespace
}  // namespace plumbline::cli
