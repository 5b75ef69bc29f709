// A profile's names are untrusted. Each must parse, and be like itself.
#include <cstdlib>

#include "harness/symbolize/names.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using plumbline::harness::CompareName;
  using plumbline::harness::Match;
  const std::string name(plumbline::AsText({data, size}));
  if (CompareName(name, {name}) != Match::kYes) std::abort();
  CompareName(name, {"a::b<int>", "_ZN1a1bIiEEvv"});
  return 0;
}
