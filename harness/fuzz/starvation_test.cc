#include "harness/fuzz/starvation.h"

#include <gmock/gmock.h>

namespace plumbline::harness {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Starvation, RestsAVariantThatKeepsDyingAndThenTriesItAgain) {
  Starvation starvation;
  starvation.NoteDeath("3.10", "overread");
  starvation.Spend(2, 2);
  EXPECT_THAT(starvation.Resting(), ElementsAre("3.10"));
  starvation.Spend(7, 0);
  EXPECT_THAT(starvation.Resting(), ElementsAre("3.10"));
  starvation.Spend(2, 0);
  EXPECT_THAT(starvation.Resting(), IsEmpty());
  EXPECT_THAT(starvation.Causes(), ElementsAre("overread"));
}

TEST(Starvation, ARareDeathStarvesNothing) {
  Starvation starvation;
  starvation.NoteDeath("3.10", "overread");
  starvation.Spend(10, 1);
  EXPECT_THAT(starvation.Resting(), IsEmpty());
  EXPECT_THAT(starvation.Causes(), IsEmpty());
}

}  // namespace
}  // namespace plumbline::harness
