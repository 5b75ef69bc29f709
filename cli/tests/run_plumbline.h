// For tests: runs the built command as a user would.
#ifndef CLI_TESTS_RUN_PLUMBLINE_H_
#define CLI_TESTS_RUN_PLUMBLINE_H_

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/runtimes.h"
#include "plumbline/frames_layout.h"
#include "plumbline/pprof.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"
#include "support/text.h"

namespace plumbline::cli {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

inline constexpr const char* kPlumbline = PLUMBLINE_BINARY_DIR "/bin/plumbline";

struct Outcome {
  int status;  ///< -1 if it was killed or ran out of time.
  std::string output;
  std::string errors;
};

inline Outcome OutcomeOf(harness::Command command, std::string_view input) {
  // A sanitizer's default exit status, 1, would pass for a finding.
  // Short stacks for each allocation save much of the time.
  Append(command.environment,
         Words{"ASAN_OPTIONS=exitcode=99:malloc_context_size=2",
               "UBSAN_OPTIONS=exitcode=99"});
  const harness::Completed run = harness::Run(command, 240, input);
  const bool exited = run.status && run.status->signal == 0;
  return {exited ? run.status->code : -1, run.output, run.errors};
}

inline Outcome RunPlumbline(Words words, std::string_view input = "",
                            const Words& environment = {}) {
  words.insert(words.begin(), kPlumbline);
  return OutcomeOf({words, environment}, input);
}

inline JsonView JsonOf(const Outcome& run) {
  return ParseJson(run.output, run.errors);
}

/// Whether it ended with that status, and printed each of the phrases.
testing::AssertionResult Says(const Outcome& run, int status,
                              const auto&... phrases) {
  const std::string all = run.output + run.errors;
  if (run.status == status && (Contains(all, phrases) && ...))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << run.status << "\n" << all;
}

#define EXPECT_SAYS(...) EXPECT_TRUE(Says(__VA_ARGS__))

inline std::string Recorded(const std::string& name) {
  return PLUMBLINE_SOURCE_DIR "/corpus/pprof/profiles/" + name + ".pb.gz";
}

inline std::string BytesOf(const pprof::Profile& profile) {
  std::string bytes;
  EXPECT_FALSE(Write(profile, bytes));
  return bytes;
}

/// A shell in a new folder, with our programs on PATH. $SOURCE is the checkout,
/// $BUILD its build tree, and $GO the folder of recorded profiles.
class InShell : public testing::Test {
 protected:
  Outcome Shell(const std::string& script, std::string_view input = "") {
    return OutcomeOf(
        {{"sh", "-ec",
          "PATH=$BUILD/bin:$BUILD/libexec/plumbline:$PATH; " + script},
         {"SOURCE=" PLUMBLINE_SOURCE_DIR, "BUILD=" PLUMBLINE_BINARY_DIR,
          "GO=" + DirectoryName(Recorded(""))},
         folder_.path()},
        input);
  }
  Outcome Plumbline(const std::string& words, std::string_view input = "") {
    return Shell("plumbline " + words, input);
  }
  /// The output of a script that must succeed.
  std::string Must(const std::string& script, std::string_view input = "") {
    const Outcome run = Shell(script, input);
    EXPECT_EQ(run.status, 0) << script << "\n" << run.errors;
    return run.output;
  }

  std::string Path(const std::string& name) {
    return folder_.path() + "/" + name;
  }
  std::string Put(const std::string& name, std::string_view contents) {
    return folder_.Write(name, contents);
  }
  std::string Contents(const std::string& name) { return ReadFile(Path(name)); }

 private:
  harness::ScratchFolder folder_;
};

/// Skips its tests in a build that has no fuzzers.
class WithFuzzers : public InShell {
 protected:
  void SetUp() override {
    if (!Exists(PLUMBLINE_BINARY_DIR "/libexec/plumbline/linetable_kit"))
      GTEST_SKIP() << "the fuzzers need clang";
  }
};

/// Skips its tests unless there is an interpreter whose frames we can walk.
class WithPython : public InShell {
 protected:
  void SetUp() override {
    for (const harness::Python& each : harness::FindPythons()) {
      python_ = each;
      if (frames::FindLayout(each.version, each.free_threaded) != nullptr)
        return;
    }
    GTEST_SKIP() << "no interpreter from 3.10 to 3.15";
  }

  harness::Python python_;
};

}  // namespace plumbline::cli

#endif  // CLI_TESTS_RUN_PLUMBLINE_H_
