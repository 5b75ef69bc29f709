// For tests: runs the built command as a user would.
#ifndef CLI_TESTS_RUN_PLUMBLINE_H_
#define CLI_TESTS_RUN_PLUMBLINE_H_

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/process/subprocess.h"

namespace plumbline::cli {

inline constexpr const char* kPlumbline = PLUMBLINE_BINARY_DIR "/bin/plumbline";

struct Outcome {
  int status;  ///< -1 if it was killed or ran out of time.
  std::string output;
  std::string errors;
};

inline Outcome RunPlumbline(std::vector<std::string> words,
                            std::string_view input = "",
                            std::vector<std::string> environment = {}) {
  words.insert(words.begin(), kPlumbline);
  // A sanitizer's default exit status, 1, would pass for a finding.
  // Short stacks for each allocation save much of the time.
  environment.emplace_back("ASAN_OPTIONS=exitcode=99:malloc_context_size=2");
  environment.emplace_back("UBSAN_OPTIONS=exitcode=99");
  harness::Completed run =
      harness::Run({std::move(words), std::move(environment)}, 240, input);
  const bool exited = run.status && run.status->signal == 0;
  return {exited ? run.status->code : -1, std::move(run.output),
          std::move(run.errors)};
}

inline int StatusOf(std::vector<std::string> words,
                    std::string_view input = "") {
  return RunPlumbline(std::move(words), input).status;
}

}  // namespace plumbline::cli

#endif  // CLI_TESTS_RUN_PLUMBLINE_H_
