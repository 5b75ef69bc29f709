#include "targets/fuzzing/arena.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <new>
#include <string>
#include <vector>

namespace plumbline::targets {
namespace {

// NOLINTBEGIN(clang-analyzer-*): these faults are on purpose.

char* Block(size_t size) { return static_cast<char*>(operator new(size)); }

void Read(const volatile char* byte) { static_cast<void>(*byte); }

void ReadAt(size_t size, ptrdiff_t offset) {
  // An earlier run's larger block must leave no byte readable.
  RunInArena([] { operator delete(Block(1000)); });
  RunInArena([=] {
    const char* block = Block(size);
    Block(size);
    Read(block + offset);
  });
}

TEST(Arena, AsanSeesAReadOutsideABlock) {
  EXPECT_DEATH(ReadAt(13, 13), "use-after-poison");
  EXPECT_DEATH(ReadAt(16, 16), "use-after-poison");
  EXPECT_DEATH(ReadAt(16, 63), "use-after-poison");
  EXPECT_DEATH(ReadAt(16, -1), "use-after-poison");
  EXPECT_DEATH(ReadAt(0, 0), "use-after-poison");
  EXPECT_DEATH(ReadAt(size_t{20} << 20, 20 << 20), "heap-buffer-overflow");
}

TEST(Arena, AsanSeesAFreedBlock) {
  const auto after_free = [](void (*use)(char*)) {
    RunInArena([=] {
      char* block = Block(13);
      operator delete(block);
      Block(13);
      use(block);
    });
  };
  EXPECT_DEATH(after_free([](char* block) { Read(block + 12); }),
               "use-after-poison");
  EXPECT_DEATH(after_free([](char* block) { operator delete(block); }),
               "attempting free");
}

// NOLINTEND(clang-analyzer-*)

TEST(Arena, IsUsedAgainUnlessABlockIsLeft) {
  const auto next_address = [] {
    uintptr_t address = 0;
    EXPECT_TRUE(RunInArena([&] {
      address = reinterpret_cast<uintptr_t>(std::vector<char>(100, 'x').data());
    }));
    return address;
  };
  const uintptr_t first = next_address();
  EXPECT_EQ(next_address(), first);

  std::string left;
  EXPECT_FALSE(RunInArena([&] { left.assign(100, 'a'); }));
  EXPECT_NE(next_address(), first);
  EXPECT_EQ(left, std::string(100, 'a'));
  // Freeing an old block does not make up for leaving a new one.
  EXPECT_FALSE(RunInArena([&] { std::string(200, 'b').swap(left); }));
}

}  // namespace
}  // namespace plumbline::targets
