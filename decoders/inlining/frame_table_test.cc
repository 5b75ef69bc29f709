#include "decoders/inlining/frame_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace plumbline::inlining::internal {
namespace {

// A fuller table gives the same answers, but slowly. Searches for new PCs end
// at the free slots, so that is how they are counted.
TEST(FrameTable, IsAtMostAQuarterFullAndDoublesNoSooner) {
  FrameTable table;
  for (uint32_t used = 1; used <= 33; ++used) {
    table.Insert({.pc = used, .location = used});
    std::set<const Frame*> free;
    for (uint64_t pc = 100; pc < 4000; ++pc) free.insert(&table.Find(0, pc));
    EXPECT_GE(free.size(), 3 * used);
    EXPECT_LT(free.size(), std::max(16U, 7 * used));
  }
}

}  // namespace
}  // namespace plumbline::inlining::internal
