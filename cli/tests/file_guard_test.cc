#include "cli/tests/run_plumbline.h"

namespace plumbline::cli {
namespace {

class Files : public InShell {
 protected:
  // In `line`, `conform` is a quick run of that command.
  Outcome Run(const std::string& line) {
    return Shell(R"(conform() {
      plumbline conform --versions 3.9 --max-table-size 2 --timeout 30 "$@"; }; )" +
                 line);
  }
};

TEST_F(Files, NoOutputReplacesAnInputOfAnotherFormat) {
  const std::string stacks = R"({"symbols": [], "samples": [{"stack": [17]}]})";
  Put("in", stacks);
  Must("ln in hard; ln -s in soft; cp /bin/true elf");
  for (const char* line :
       {"plumbline compress in -o in", "plumbline compress in -o hard",
        "plumbline compress soft -o ./in", "plumbline compress - -o in <in",
        "plumbline compress in -o - >>in", "plumbline compress in -o elf",
        "conform --junit in -- python3 in",
        "conform --junit in -- sh -c 'python3 in'",
        ("chmod +x in; PATH=$PWD:$PATH; cd /; conform --junit $OLDPWD/hard -- "
         "in"),
        "plumbline probe --junit in -- 'python3 in {pid}'",
        "conform --known-failures in --junit soft -- plumbline adapter",
        ("conform --junit new --write-known-failures ./new -- plumbline "
         "adapter")}) {
    const Outcome run = Run(line);
    EXPECT_EQ(run.status, 2) << line;
    EXPECT_THAT(run.errors, HasSubstr("would overwrite")) << line;
    EXPECT_EQ(Contents("in"), stacks) << line;
  }
  Must("plumbline compress in -o a");
  Must("plumbline compress in -o - | plumbline merge a - -o a");
}

TEST_F(Files, StandardOutputIsAStreamThatHoldsOnlyTheFile) {
  for (const std::string name : {"-", "/dev/stdout", "/dev/fd/1"}) {
    const Outcome run =
        Run("{ echo a; conform --junit " + name +
            " -- plumbline adapter; echo z; } >log; cat log; ls");
    EXPECT_THAT(run.output, testing::StartsWith("a\n<?xml"));
    EXPECT_THAT(run.output, testing::EndsWith("</testsuites>\nz\nlog\n"));
    EXPECT_THAT(run.errors, HasSubstr("PASS"));
  }
  EXPECT_THAT(Run("conform --json --junit - -- plumbline adapter").errors,
              HasSubstr("cannot share"));
}

TEST_F(Files, AnEmptyNameAsksForNoFile) {
  EXPECT_SAYS(
      Run("conform --junit '' --write-known-failures '' -- plumbline adapter"),
      0, "PASS");
  EXPECT_EQ(Shell("ls -A").output, "");
}

TEST_F(Files, AnEndlessRequestIsRefused) {
  EXPECT_THAT(Shell("plumbline adapter </dev/zero").errors,
              HasSubstr("over the limit of 64 MiB"));
}

}  // namespace
}  // namespace plumbline::cli
