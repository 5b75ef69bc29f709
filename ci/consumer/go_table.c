/* Uses the C API of Go's table on a file that has none. */
#include <plumbline/plumbline_pclntab.h>
#include <string.h>

int main(void) {
  const uint8_t file[] = "text";
  plumbline_pclntab_error error;
  return plumbline_pclntab_open(file, sizeof file, &error) != NULL ||
         strcmp(error.kind, "not_elf") != 0;
}
