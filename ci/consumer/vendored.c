/* A `conform` adapter on the vendored files. With WITH_GO it serves Go's table
 * too, and so needs the C++ library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plumbline/plumbline.h"

#ifdef WITH_GO
#include "plumbline/plumbline_pclntab.h"

static void Frames(uint64_t address, const char* path) {
  static uint8_t bytes[1 << 24];
  static plumbline_pclntab_frame frames[1024];
  FILE* file = fopen(path, "rb");
  plumbline_pclntab* table =
      plumbline_pclntab_open(bytes, fread(bytes, 1, sizeof bytes, file), NULL);
  const int depth =
      table ? plumbline_pclntab_lookup(table, address, frames, 1024, NULL) : -1;
  if (depth <= 0) printf(depth < 0 ? "error" : "none");
  for (int i = 0; i < depth; ++i) {
    const char* function = frames[i].function;
    printf("%s%.*s\t%.*s\t%d", i ? "\t" : "", (int)strcspn(function, "\n"),
           function, (int)strcspn(frames[i].file, "\n"), frames[i].file,
           frames[i].line);
  }
  plumbline_pclntab_close(table);
  (void)fclose(file);
}
#endif

static void Lines(char* version) {
  const int python =
      (int)(100L * (version[0] - '0') + strtol(version + 2, NULL, 10));
  const int32_t first_line = (int32_t)strtol(strtok(NULL, " "), NULL, 10);
  char* hex = strtok(NULL, " \n");
  const size_t size = strlen(hex) / 2;
  for (size_t i = 0; i < size; ++i)
    hex[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
  for (char* offset; (offset = strtok(NULL, " \n"));) {
    int32_t line = 0;
    const plumbline_status status =
        plumbline_lookup_line(python, (uint8_t*)hex, size, first_line,
                              (int32_t)strtol(offset, NULL, 10), &line);
    if (status == PLUMBLINE_OK)
      printf("%d ", line);
    else
      printf(status == PLUMBLINE_MALFORMED ? "error " : "none ");
  }
}

int main(void) {
  char* request = NULL;
  for (size_t room = 0; getline(&request, &room, stdin) > 0;
       puts(""), (void)fflush(stdout)) {
    char* first = strtok(request, " ");
#ifdef WITH_GO
    if (strcmp(first, "pclntab") == 0) {
      const uint64_t address = strtoull(strtok(NULL, " "), NULL, 16);
      Frames(address, strtok(NULL, "\n"));
      continue;
    }
#endif
    Lines(first);
  }
  free(request);
  return 0;
}
