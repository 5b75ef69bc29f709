#include <gtest/gtest.h>

#include "support/files.h"
#include "targets/engine/subject.h"

namespace plumbline::harness {
namespace {

// A target with no folder of seeds would get no fuzzer.
TEST(Targets, EachHasSeedsAndADictionary) {
  ASSERT_FALSE(targets::AllTargets().empty());
  for (const targets::SubjectTarget& entry : targets::AllTargets()) {
    SCOPED_TRACE(entry.target->name);
    EXPECT_TRUE(entry.target->name.starts_with(entry.subject->name + "_"));
    EXPECT_FALSE(ListFiles(entry.SeedFolder(PLUMBLINE_SOURCE_DIR)).empty());
    EXPECT_TRUE(Exists(entry.Dictionary(PLUMBLINE_SOURCE_DIR)));
  }
}

}  // namespace
}  // namespace plumbline::harness
