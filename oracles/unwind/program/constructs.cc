// The shapes of frame that a compiler makes. This file is built twice, with
// frame pointers and without, and CONSTRUCTS is the name of its namespace.
#include <alloca.h>

// In another file, so that no call of them is optimised away.
extern "C" int Work(int number);
extern "C" void Use(void* memory);

namespace CONSTRUCTS {  // NOLINT(readability-identifier-naming)

// Each early return pops registers, so its rows are remembered and restored.
[[gnu::noinline]] int Epilogues(int number) {
  const int first = Work(number);
  if (first == 1) return number;
  const int second = Work(first);
  if (second == 3) return Work(number + first);
  return Work(second) + first * number;
}

// It makes its frame only on one path.
[[gnu::noinline]] int ShrinkWrapped(int number) {
  if (number == 0) return 1;
  const int first = Work(number);
  return first * Work(first) + number;
}

[[gnu::noinline]] int TailCall(int number) { return Epilogues(Work(number)); }

[[gnu::noinline]] int InRedZone(int number) {
  volatile int locals[8] = {number};
  return locals[number % 8];
}

[[gnu::noinline]] int WithAlloca(int size) {
  Use(alloca(size));
  return Work(size) + size;
}

[[gnu::noinline]] int Realigned(int number) {
  alignas(64) char buffer[64];
  Use(buffer);
  return Work(number) + number;
}

[[gnu::noinline]] int RealignedWithAlloca(int size) {
  alignas(64) char buffer[64];
  Use(buffer);
  Use(alloca(size));
  return Work(size) + size;
}

// Its size does not fit in 15 bits, but does in a sample of perf's.
[[gnu::noinline]] int Large(int number) {
  char buffer[33000];
  Use(buffer);
  return number;
}

[[gnu::noinline]] int Recursive(int depth) {  // NOLINT(misc-no-recursion)
  return depth == 0 ? 0 : Work(Recursive(depth - 1));
}

int Run(int zero) {
  int sum = Recursive(zero + 4) + Large(zero) + InRedZone(zero);
  for (int i = zero; i < 3; ++i) sum += Epilogues(i) + ShrinkWrapped(i);
  sum += TailCall(zero) + WithAlloca(zero + 40);
  return sum + Realigned(zero) + RealignedWithAlloca(zero + 40);
}

}  // namespace CONSTRUCTS
