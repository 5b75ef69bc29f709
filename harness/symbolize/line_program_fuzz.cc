// A binary's line programs are untrusted. Each row takes at least one byte.
#include <cstdlib>

#include "harness/symbolize/line_program.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  size_t rows = 0;
  for (const auto& sequence :
       plumbline::harness::RunLineProgram({data, size}, size % 2 == 1)) {
    if (sequence.rows.empty()) std::abort();
    rows += sequence.rows.size();
  }
  if (rows > size) std::abort();
  return 0;
}
