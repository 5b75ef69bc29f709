// A weak hash changes no answer, but it lets an input make a table slow.
#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <random>
#include <set>

#include "decoders/support/hash.h"
#include "decoders/support/interner.h"

namespace plumbline::support {
namespace {

// Each bit of the input must flip about half of the hash's. A sound hash is
// outside these bounds about once in 10^12 times.
TEST(Hasher, EveryBitOfAnyLengthStirsTheWholeHash) {
  constexpr int kRounds = 4;
  const Hasher hasher;
  std::mt19937 random(14);
  for (size_t size = 1; size <= 50; ++size) {
    std::vector<int> flips(8 * size);
    for (int round = 0; round < kRounds; ++round) {
      std::vector<std::byte> bytes(size);
      for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
      const uint64_t hash = hasher.Bytes(bytes);
      for (size_t bit = 0; bit < flips.size(); ++bit) {
        bytes[bit / 8] ^= std::byte{1} << bit % 8;
        flips[bit] += std::popcount(hasher.Bytes(bytes) ^ hash);
        bytes[bit / 8] ^= std::byte{1} << bit % 8;
      }
    }
    for (const int count : flips) ASSERT_NEAR(count, 32 * kRounds, 56) << size;
  }
}

TEST(Hasher, TellsLengthsAndTheOrderOfWordsApart) {
  const Hasher hasher;
  std::set<uint64_t> hashes;
  for (size_t i = 0; i < 50; ++i) {
    hashes.insert(hasher.Bytes(std::vector<std::byte>(i)));
    for (size_t j = 0; j < 50; ++j) hashes.insert(hasher.Words(i, j));
  }
  EXPECT_EQ(hashes.size(), 50U + 50 * 50);
}

TEST(Interner, NumbersAsAMapWould) {
  Interner<uint8_t> interner;
  std::map<std::vector<uint8_t>, size_t> numbers;
  std::mt19937 random(14);
  for (int i = 0; i < 3000; ++i) {
    std::vector<uint8_t> sequence(random() % 6);
    for (uint8_t& each : sequence) each = static_cast<uint8_t>(random() % 5);
    const uint32_t number = interner.Intern(sequence);
    ASSERT_EQ(number,
              numbers.try_emplace(sequence, numbers.size()).first->second);
    ASSERT_EQ(std::vector(interner[number].begin(), interner[number].end()),
              sequence);
  }
  EXPECT_EQ(interner.size(), numbers.size());
}

}  // namespace
}  // namespace plumbline::support
