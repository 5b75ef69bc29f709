/* An adapter for `plumbline conform --subject unwind`. As it stands, it follows
 * frame pointers, and passes with --frame-pointers. */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kRbp = 6, kRsp = 7, kRip = 16, kRegisters = 17, kDeepest = 256 };

struct Sample {
  uint64_t registers[kRegisters]; /* In DWARF's order. */
  uint64_t stack_address;
  unsigned char* stack;
  size_t stack_size;
  const char* maps_path; /* It changes only when the process does. */
};

static bool read_stack(const struct Sample* sample, uint64_t address,
                       uint64_t* word) {
  const uint64_t at = address - sample->stack_address;
  if (at >= sample->stack_size || sample->stack_size - at < 8) return false;
  memcpy(word, sample->stack + at, 8);
  return true;
}

static void add_frame(uint64_t address) { printf("0x%" PRIx64 " ", address); }

/* Adds each frame, leaf first, and says whether it reached the root. */
static bool unwind(const struct Sample* sample);

#ifndef UNWIND_ELSEWHERE /* For a file that includes this one. */
static bool unwind(const struct Sample* sample) {
  /* YOUR UNWINDER HERE */
  uint64_t frame = sample->registers[kRbp];
  add_frame(sample->registers[kRip]);
  for (int depth = 0; frame != 0 && depth < kDeepest; ++depth) {
    uint64_t caller = 0;
    if (!read_stack(sample, frame + 8, &caller) ||
        !read_stack(sample, frame, &frame))
      return false;
    add_frame(caller);
  }
  return frame == 0;
}
#endif

int main(void) {
  char* line = NULL;
  for (size_t room = 0; getline(&line, &room, stdin) > 0; fflush(stdout)) {
    if (strncmp(line, "unwind ", 7) != 0) {
      puts("unsupported");
      continue;
    }
    struct Sample sample = {0};
    char* next = line + 6;
    for (int i = 0; i < kRegisters; ++i)
      sample.registers[i] = strtoull(next + 1, &next, 16);
    sample.stack_address = strtoull(next, &next, 16);
    sample.stack_size = strcspn(++next, " ") / 2;
    sample.stack = malloc(sample.stack_size); /* Exact, for ASan. */
    for (size_t i = 0; i < sample.stack_size; ++i, next += 2) {
      const char digits[3] = {next[0], next[1]};
      sample.stack[i] = (unsigned char)strtoul(digits, NULL, 16);
    }
    sample.maps_path = strtok(next + 1, "\n");
    puts(unwind(&sample) ? "end" : "cut");
    free(sample.stack);
  }
  free(line);
  return 0;
}
