// What refusing a profile costs. A program of its own, as it watches `new`.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "plumbline/pprof.h"

static size_t largest_block = 0;

[[gnu::noinline]] void* operator new(size_t size) {
  largest_block = std::max(largest_block, size);
  return std::malloc(size);
}
[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(block);
}
[[gnu::noinline]] void operator delete(void* block, size_t /*size*/) noexcept {
  std::free(block);
}

namespace plumbline::pprof {
namespace {

using namespace std::string_literals;

size_t LargestBlockToRefuse(const std::string& file, ErrorKind kind,
                            const Limits& limits = {}) {
  Profile profile;
  largest_block = 0;
  EXPECT_EQ(Read(file, profile, limits).value().kind, kind);
  return largest_block;
}

std::string Many(const std::string& fields) {
  std::string file;
  for (int i = 0; i < 20'000; ++i) file += fields;
  return file;
}

// Two bytes make a record, which would take 16 to note and 32 or more to hold.
TEST(PprofMemory, RecordsAfterAFaultAreNeitherHeldNorNotedOneByOne) {
  const std::string string = "\x32\0"s;
  const std::string sample = "\x12\0"s;  // At fault, as it has no value.
  EXPECT_LT(LargestBlockToRefuse(sample + Many(string), ErrorKind::kValueCount),
            1U << 10);
  EXPECT_LT(LargestBlockToRefuse(Many(sample + string), ErrorKind::kValueCount),
            128U << 10);
}

TEST(PprofMemory, AProfileThatIsTooLargeTakesASixteenthOfTheLimit) {
  Profile profile;
  // Digits shrink too little for the ratio alone to bound the buffer.
  std::string& digits = profile.strings.emplace_back();
  for (int i = 0; i < 20'000; ++i) digits += std::to_string(i);
  std::string file;
  ASSERT_FALSE(Write(profile, file));
  EXPECT_LE(LargestBlockToRefuse(file, ErrorKind::kTooLarge, {16 * 4000}),
            4000U + 1);  // With a string's terminator.
}

}  // namespace
}  // namespace plumbline::pprof
