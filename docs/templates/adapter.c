/* An adapter. Run: cc adapter.c -o adapter && plumbline conform -- ./adapter */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns NULL after setting *line; or "none", "error" or "unsupported".
 * `python` is 207 for 2.7 and 312 for 3.12. `offset` is in bytes. */
static const char* lookup(int python, const unsigned char* table, size_t size,
                          int first_line, int offset, int* line) {
  /* YOUR DECODER HERE */
  return "unsupported";
}

int main(void) {
  char* text = NULL;
  for (size_t room = 0; getline(&text, &room, stdin) > 0; fflush(stdout)) {
    int major = 0, minor = 0, first = 0, at = 0, line = 0, count = 0;
    sscanf(text, "%d.%d %d %n", &major, &minor, &first, &at);
    char* word = strtok(text + at, " \r\n");
    size_t size = at > 0 && word ? strlen(word) / 2 : 0;
    unsigned char* table = malloc(size); /* Exact, so ASan sees overreads. */
    for (size_t i = 0; i < size; ++i) {
      table[i] = strtol((char[]){word[2 * i], word[2 * i + 1], 0}, NULL, 16);
    }
    while (at > 0 && (word = strtok(NULL, " \r\n"))) {
      const char* other =
          lookup(100 * major + minor, table, size, first, atoi(word), &line);
      if (other && other[0] == 'u') break;
      if (count++ > 0) putchar(' ');
      other ? fputs(other, stdout) : printf("%d", line);
    }
    puts(count > 0 ? "" : "unsupported");
    free(table);
  }
  free(text);
}
