// A program of its own, as it watches `new`.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "oracles/pclntab/generator.h"
#include "plumbline/pclntab.h"
#include "plumbline/plumbline_pclntab.h"

static size_t allocations = 0;

[[gnu::noinline]] void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, size_t /*size*/) noexcept {
  std::free(block);
}

namespace plumbline::pclntab {
namespace {

TEST(GoTable, ALookupAllocatesNothing) {
  const std::vector<uint8_t> file = Link(oracle::pclntab::Program{
      .files = {"a.go"},
      .functions = {{{"main.main"}, {{}, {1, 0, 2, 0}}, {{{"main.f"}, 0}}}}});
  const size_t unopened = allocations;
  Table table;
  ASSERT_FALSE(table.Open(file));
  ASSERT_GT(allocations, unopened);
  plumbline_pclntab* in_c =
      plumbline_pclntab_open(file.data(), file.size(), nullptr);
  for (int pass = 0; pass < 2; ++pass) {
    const size_t before = allocations;
    std::array<Frame, 2> frames;
    std::array<plumbline_pclntab_frame, 2> c_frames{};
    const size_t depth =
        table.Lookup(0x401001, frames).depth +
        plumbline_pclntab_lookup(in_c, 0x401001, c_frames.data(), 2, nullptr);
    EXPECT_EQ(allocations, before);
    EXPECT_EQ(depth, 4U);
    table.BuildIndex();
    plumbline_pclntab_build_index(in_c);
  }
  plumbline_pclntab_close(in_c);
}

}  // namespace
}  // namespace plumbline::pclntab
