// The fuzzers themselves, run as a user would.
#include <gtest/gtest.h>

#include "harness/fuzz/triage.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/subject.h"

namespace plumbline::cli {
namespace {

class Fuzzers : public testing::Test {
 protected:
  void SetUp() override {
    if (!Exists(Program("linetable_kit")))
      GTEST_SKIP() << "the fuzzers need clang";
  }

  static std::string Program(const std::string& target) {
    return PLUMBLINE_BINARY_DIR "/libexec/plumbline/" + target;
  }

  // libFuzzer names an input by its hash.
  std::vector<std::string> CorpusOf(const std::string& target,
                                    const std::string& name) {
    const std::string folder =
        Format("{}/{}/{}", scratch_.path(), target, name);
    MakeDirectories(folder);
    // The environment's size moves the stack.
    harness::MustRun(
        {{Program(target), folder, "-seed=231", "-runs=400", "-max_len=200",
          "-reload=0", "-print_funcs=0",
          targets::FindTarget(target).SeedFolder(PLUMBLINE_SOURCE_DIR)},
         {"PADDING=" + name}},
        120);
    std::vector<std::string> names;
    for (const std::string& path : ListFiles(folder))
      names.push_back(BaseName(path));
    return names;
  }

  harness::ScratchFolder scratch_;
};

TEST_F(Fuzzers, TheSameSeedGivesTheSameCorpus) {
  for (const char* target : {"frames_heap", "inlining_structured",
                             "linetable_py311_raw", "pprof_read"}) {
    const std::vector<std::string> first = CorpusOf(target, "a");
    EXPECT_FALSE(first.empty()) << target;
    EXPECT_EQ(CorpusOf(target, "a folder with a longer name"), first) << target;
  }
}

TEST_F(Fuzzers, AReplayRunsTheLawsThatFuzzingMayLeaveOut) {
  const targets::SubjectTarget entry = targets::FindTarget("pprof_merge");
  const std::string bug = "unchecked_sum";
  std::string missed;
  for (const std::string& path :
       ListFiles(entry.SeedFolder(PLUMBLINE_SOURCE_DIR))) {
    // Another last byte chooses other laws.
    for (char last = 0; last < 8 && missed.empty(); ++last) {
      const std::string bytes = ReadFile(path) + last;
      const auto input = entry.target->decode(AsBytes(bytes));
      if (!input->Check(bug)) break;
      input->laws = targets::Laws(AsBytes(bytes));
      if (!input->Check(bug)) missed = scratch_.Write("missed", bytes);
    }
  }
  ASSERT_NE(missed, "");

  const std::string program = Program("pprof_merge");
  const std::string empty = scratch_.Write("empty", "");
  const std::string planted = harness::PlantedSetting(bug);
  EXPECT_TRUE(
      harness::Run({{program, empty, missed}, {planted}, scratch_.path()}, 60)
          .ok());
  EXPECT_FALSE(
      harness::Run({{program, missed}, {planted}, scratch_.path()}, 60).ok());
  harness::Replayer replayer(harness::OurFuzzer(
      entry, harness::Engine::kLibFuzzer, DirectoryName(program), bug));
  EXPECT_FALSE(replayer.Pass({empty, missed}));
}

}  // namespace
}  // namespace plumbline::cli
