/* The manual's examples in C, for examples_test.cc. */
#include <plumbline/plumbline.h>

_Static_assert(PLUMBLINE_OK == 0 && PLUMBLINE_NO_LINE == 1 &&
                   PLUMBLINE_NOT_COVERED == 2 && PLUMBLINE_MALFORMED == 3 &&
                   PLUMBLINE_UNSUPPORTED == 4,
               "bindings hold these numbers");
_Static_assert(PLUMBLINE_TRUNCATED == 0 && PLUMBLINE_BAD_HEAD == 1 &&
                   PLUMBLINE_BAD_PAYLOAD == 2 &&
                   PLUMBLINE_VARINT_TOO_LONG == 3 && PLUMBLINE_OVERFLOW == 4 &&
                   PLUMBLINE_ODD_LENGTH == 5,
               "and these");
_Static_assert(sizeof(plumbline_position) == 20, "and this size");

int32_t example_lookup(const uint8_t* table, size_t size, int32_t first_line,
                       int32_t offset) {
#include "line-tables-1.inc"
  return line;
}

void example_vendored(const uint8_t* table, size_t size, int32_t first_line,
                      int32_t offset, void (*use)(int32_t),
                      plumbline_query* queries, size_t count) {
#include "install-1.inc"
}
