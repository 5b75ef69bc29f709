// The fuzzers themselves, run as a user would.

#include "cli/tests/run_plumbline.h"
#include "harness/fuzz/triage.h"
#include "targets/engine/subject.h"

namespace plumbline::cli {
namespace {

using Fuzzers = WithFuzzers;

TEST_F(Fuzzers, TheSameSeedGivesTheSameCorpus) {
  for (const char* target : {"frames_heap", "inlining_structured",
                             "linetable_py311_raw", "pprof_read"}) {
    // libFuzzer names an input by its hash. The environment's size moves the
    // stack.
    const auto corpus = [&](const char* name) {
      return Must(Format(R"(mkdir -p {0}/{1}
          PADDING={1} {0} {0}/{1} "$SOURCE"/corpus/*/seeds/{0} -seed=231 -runs=400 \
            -max_len=200 -reload=0 -print_funcs=0; ls {0}/{1})",
                         target, name));
    };
    const std::string first = corpus("a");
    EXPECT_NE(first, "") << target;
    EXPECT_EQ(corpus("a_folder_with_a_longer_name"), first) << target;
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
      if (!input->Check(bug)) missed = Put("missed", bytes);
    }
  }
  ASSERT_NE(missed, "");

  const std::string empty = Put("empty", "");
  const std::string fuzzer = "PLUMBLINE_PLANTED=" + bug + " pprof_merge ";
  EXPECT_EQ(Shell(fuzzer + "empty missed").status, 0);
  EXPECT_NE(Shell(fuzzer + "missed").status, 0);
  harness::Replayer replayer(
      harness::OurFuzzer(entry, harness::Engine::kLibFuzzer,
                         PLUMBLINE_BINARY_DIR "/libexec/plumbline", bug));
  EXPECT_FALSE(replayer.Pass({empty, missed}));
}

}  // namespace
}  // namespace plumbline::cli
