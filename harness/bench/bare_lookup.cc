// The limit of a fuzzer's speed: one lookup for each input, and no check.
#include "plumbline/plumbline.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  int32_t line = 0;
  // As in the raw target, the table follows one byte.
  if (size > 0)
    plumbline_lookup_line(312, data + 1, size - 1, 1, INT32_MAX, &line);
  return 0;
}
