#include "harness/process/subprocess.h"

#include <gmock/gmock.h>

#include "harness/process/scratch.h"
#include "support/error.h"
#include "support/files.h"

namespace plumbline::harness {
namespace {

Command ShellRun(const char* script) { return {{"sh", "-c", script}}; }

TEST(Subprocess, MovesMoreThanAPipeHoldsInEveryDirection) {
  const std::string input(size_t{1} << 20, 'x');
  const Completed run =
      harness::Run(ShellRun("head -c 200000 /dev/zero >&2; cat"), 60, input);
  EXPECT_TRUE(run.ok());
  EXPECT_EQ(run.output, input);
}

TEST(Subprocess, SaysHowItEnded) {
  EXPECT_EQ(harness::Run(ShellRun("exit 3"), 60).Describe(),
            "exited with status 3");
  EXPECT_EQ(harness::Run(ShellRun("kill -SEGV $$"), 60).Describe(),
            "was killed by SIGSEGV");
  EXPECT_FALSE(harness::Run(ShellRun("sleep 100"), 0.1).status);
  EXPECT_TRUE(
      harness::Run({.argv = {"yes"}, .output_limit = 1000}, 60).flooded());
  EXPECT_THROW(harness::Run({{"/no/such/program"}}, 60), InputError);
  EXPECT_THAT([] { MustRun(ShellRun("echo why >&2; false"), 60); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("why")));
}

TEST(Subprocess, SetsAndUnsetsVariablesInItsFolder) {
  const ScratchFolder folder;
  folder.Write("name", "here");
  const Command command = {{"sh", "-c", "echo $A ${B-unset} $(cat name)"},
                           {"A=1", "B=2", "A=a b", "B"},
                           folder.path()};
  EXPECT_EQ(MustRun(command, 60).output, "a b unset here\n");
}

TEST(Subprocess, TakesItsChildrenWithIt) {
  std::string status;
  {
    Subprocess child(ShellRun("sleep 100 & echo $!; wait"));
    status =
        "/proc/" + child.ReadLine(Now() + 60).value_or("none") + "/cmdline";
    ASSERT_TRUE(Exists(status));
  }
  // A zombie has no command line.
  const auto runs = [&] {
    return harness::Run({{"grep", "-q", ".", status}}, 60).ok();
  };
  for (const double end = Now() + 30; runs() && Now() < end;) {
  }
  EXPECT_FALSE(runs());
}

TEST(ScratchFolder, GoesWithAllThatItHolds) {
  std::string file;
  {
    const ScratchFolder folder;
    file = folder.Write("a/b", "text");
    EXPECT_EQ(ReadFile(file), "text");
  }
  EXPECT_FALSE(Exists(DirectoryName(DirectoryName(file))));
}

}  // namespace
}  // namespace plumbline::harness
