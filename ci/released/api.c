/* A user of release 0.1.0's C API. It must always build and pass unchanged. */
#include <plumbline/plumbline.h>
#include <stdio.h>
#include <string.h>

static int failures;
#define REQUIRE(x) \
  (void)((x) || (++failures, printf("line %d: %s\n", __LINE__, #x)))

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

const char* plumbline_subject_conventions(void) { return "--strict"; }

plumbline_status plumbline_subject_lookup_line(int python, const uint8_t* table,
                                               size_t size, int32_t first_line,
                                               int32_t offset, int32_t* line) {
  return plumbline_lookup_line(python, table, size, first_line, offset, line);
}

int main(void) {
  const uint8_t table[] = {0x80, 0, 0xd9, 4, 5};
  const uint8_t cut[] = {231};
  int32_t line = 0;
  REQUIRE(plumbline_subject_lookup_line(312, table, 5, 1, 2, &line) ==
              PLUMBLINE_OK &&
          line == 2);

  plumbline_position at;
  plumbline_error error;
  REQUIRE(plumbline_lookup_position(312, table, 5, 1, 2, &at, &error) ==
          PLUMBLINE_OK);
  REQUIRE(at.line == 2 && at.end_line == 2 && at.column == 4 &&
          at.end_column == 5);
  REQUIRE(at.has_end_line && at.has_column && at.has_end_column);
  REQUIRE(plumbline_validate(312, cut, 1, 1, &error) == PLUMBLINE_MALFORMED);
  REQUIRE(error.byte == 0 &&
          strcmp(plumbline_error_name(error.kind), "truncated") == 0);

  uint8_t index[256];
  REQUIRE(plumbline_index_build(312, table, 5, 1, index, sizeof index) > 0);
  REQUIRE(plumbline_index_lookup_line(index, 0, &line) == PLUMBLINE_OK &&
          line == 1);
  return failures;
}
