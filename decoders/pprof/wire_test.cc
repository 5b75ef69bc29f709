// A program of its own, with no library, as it counts a header's calls.
#include <gtest/gtest.h>

#include <protozero/varint.hpp>
#include <vector>

namespace protozero {
static size_t calls = 0;
static uint64_t CountedVarint(const char** data, const char* end) {
  ++calls;
  return decode_varint(data, end);
}
}  // namespace protozero

#define decode_varint CountedVarint
#include "wire.h"

namespace plumbline::pprof {
namespace {

TEST(PprofWire, PackedIntegersOfOneOrTwoBytesSkipTheGeneralDecoder) {
  // Field 1, packed. Only its last number takes three bytes.
  FieldCursor field("\x0a\x09\x01\x96\x01\x7f\xff\x7f\x80\x80\x01");
  ASSERT_TRUE(field.Next());
  protozero::calls = 0;
  std::vector<uint64_t> values;
  field.ForEachInteger([&](uint64_t value) { values.push_back(value); });
  EXPECT_EQ(values, (std::vector<uint64_t>{1, 150, 127, 16383, 16384}));
  EXPECT_EQ(protozero::calls, 1U);
}

}  // namespace
}  // namespace plumbline::pprof
