#include <gtest/gtest.h>

#include <cstdlib>

#include "targets/engine/input_case.h"

namespace plumbline::targets {
namespace {

// A sanitizer ends the process that it catches, and so does this.
void DieAtFirstFinding(const PlantedBug& bug) {
  for (const CasePtr& seed : SeedCases(PLUMBLINE_SOURCE_DIR, {bug.target})) {
    if (const Verdict finding = seed->Check(bug.name)) {
      PrintFinding(*finding);
      std::_Exit(1);
    }
  }
}

class Planted : public testing::TestWithParam<const Subject*> {};

TEST_P(Planted, EachBugIsCaughtByAShippedSeed) {
  ASSERT_FALSE(GetParam()->planted.empty());
  size_t skipped = 0;
  for (const PlantedBug& bug : GetParam()->planted) {
    if (bug.needs_sanitizer && !kSanitized) {
      ++skipped;
      continue;
    }
    EXPECT_DEATH(
        DieAtFirstFinding(bug),
        std::string(kFindingMarker) +
            (bug.needs_sanitizer ? "|AddressSanitizer|runtime error" : ""))
        << bug.name;
  }
  if (skipped > 0) GTEST_SKIP() << skipped << " bugs need a sanitizer";
}

INSTANTIATE_TEST_SUITE_P(Subjects, Planted, testing::ValuesIn(Subjects()),
                         [](const auto& test) { return test.param->name; });

}  // namespace
}  // namespace plumbline::targets
