// For the tests of the commands that read profiles.
#ifndef CLI_TESTS_RECORDED_PROFILES_H_
#define CLI_TESTS_RECORDED_PROFILES_H_

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "cli/tests/run_plumbline.h"
#include "support/text.h"

namespace plumbline::cli {

using Words = std::vector<std::string>;

inline std::string Recorded(const std::string& name) {
  return PLUMBLINE_SOURCE_DIR "/corpus/pprof/profiles/" + name + ".pb.gz";
}

inline testing::AssertionResult Says(const Outcome& run, int status,
                                     std::string_view phrase) {
  const std::string all = run.output + run.errors;
  if (run.status == status && Contains(all, phrase)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << run.status << "\n" << all;
}

}  // namespace plumbline::cli

#endif  // CLI_TESTS_RECORDED_PROFILES_H_
