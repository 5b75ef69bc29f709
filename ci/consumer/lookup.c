#include <plumbline/plumbline.h>

int main(void) {
  const uint8_t table[] = {0x80, 0x00, 0xd9, 0x04, 0x05, 0xe7};
  int32_t line = 0;
  const plumbline_status found =
      plumbline_lookup_line(312, table, sizeof table, 10, 2, &line);
  const plumbline_status cut =
      plumbline_lookup_line(312, table, sizeof table, 10, 6, &line);
  return found == PLUMBLINE_OK && line == 11 && cut == PLUMBLINE_MALFORMED ? 0
                                                                           : 1;
}
