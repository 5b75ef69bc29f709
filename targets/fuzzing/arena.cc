#include "targets/fuzzing/arena.h"

#include <sanitizer/asan_interface.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace plumbline::targets {
namespace {

// Poisoned, and just before its block.
struct alignas(std::max_align_t) Header {
  size_t size;
  bool live;
};

constexpr size_t kArenaSize = size_t{16} << 20;
constexpr size_t kRedzone = 64;

// No block is used twice in one run. What does not fit comes from ASan.
alignas(Header) char arena[kArenaSize];
size_t kept = 0;  // Earlier runs left blocks below this.
size_t used = 0;
size_t live_blocks = 0;  // Of this run.
thread_local bool running = false;

void* Allocate(size_t size) {
  const size_t start = (used + kRedzone) & ~(alignof(Header) - 1);
  if (!running || size >= kArenaSize || start + size + kRedzone > kArenaSize)
    return std::malloc(size);
  used = start + size;
  ++live_blocks;
  reinterpret_cast<Header*>(arena + start)[-1] = {size, true};
  __asan_unpoison_memory_region(arena + start, size);
  return arena + start;
}

void Free(void* block) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(arena);
  Header* const header =
      offset < kArenaSize ? static_cast<Header*>(block) - 1 : nullptr;
  // ASan reports a second free as one of memory that it never gave.
  if (header == nullptr || !header->live) return std::free(block);
  header->live = false;
  if (offset > kept) --live_blocks;
  __asan_poison_memory_region(block, header->size);
}

}  // namespace

bool RunInArena(const std::function<void()>& work) {
  [[maybe_unused]] static const bool poisoned =
      (__asan_poison_memory_region(arena, kArenaSize), true);
  live_blocks = 0;
  running = true;
  work();
  running = false;
  if (live_blocks != 0) kept = used;
  used = kept;
  return live_blocks == 0;
}

}  // namespace plumbline::targets

// Arrays and over-aligned types keep ASan's own operators. Its malloc ends the
// program sooner than fail.
void* operator new(size_t size) { return plumbline::targets::Allocate(size); }
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return plumbline::targets::Allocate(size);
}
void operator delete(void* block) noexcept { plumbline::targets::Free(block); }
void operator delete(void* block, size_t /*size*/) noexcept {
  plumbline::targets::Free(block);
}
