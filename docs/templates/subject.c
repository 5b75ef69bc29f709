/* A decoder for the fuzz kit. Put a call to your own in place of this one,
 * which reads the tables of 3.6 to 3.9 and has a bug to find. */
#include <plumbline/plumbline.h>

/* Optional: any of conform's conventions, and --nul-terminated. */
const char* plumbline_subject_conventions(void) { return "--versions 3.6-3.9"; }

plumbline_status plumbline_subject_lookup_line(int python, const uint8_t* table,
                                               size_t size, int32_t first_line,
                                               int32_t offset, int32_t* line) {
  if (python < 306 || python > 309) return PLUMBLINE_UNSUPPORTED;
  int64_t address = 0;
  int64_t current = first_line;
  for (size_t i = 0; i < size; i += 2) { /* BUG: should be i + 1 < size. */
    address += table[i];
    if (address > offset) break;
    current += (int8_t)table[i + 1];
  }
  *line = (int32_t)current;
  return PLUMBLINE_OK;
}
