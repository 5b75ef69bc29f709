/* A program that knows its own inline chain. It prints the mapping that holds
 * its code, then the address of one call, then the line of each frame there,
 * innermost first. */
#include <inttypes.h>
#include <stdio.h>

#define INLINED static inline __attribute__((always_inline))
#define NOT_INLINED static __attribute__((noinline))

NOT_INLINED void Report(int inner, int middle, int outer) {
  const uintptr_t call = (uintptr_t)__builtin_return_address(0) - 1;
  uintptr_t start = 0;
  uintptr_t limit = 0;
  uintptr_t offset = 0;
  FILE* maps = fopen("/proc/self/maps", "r");
  while (maps != NULL && limit <= call &&
         fscanf(maps, "%" SCNxPTR "-%" SCNxPTR " %*s %" SCNxPTR "%*[^\n]",
                &start, &limit, &offset) == 3) {
  }
  printf("%" PRIuPTR " %" PRIuPTR " %" PRIuPTR " %" PRIuPTR " %d %d %d\n",
         start, limit, offset, call, inner, middle, outer);
}

INLINED void Inner(int middle, int outer) { Report(__LINE__, middle, outer); }

INLINED void Middle(int outer) { Inner(__LINE__, outer); }

int main(void) {
  Middle(__LINE__);
  return 0;
}
