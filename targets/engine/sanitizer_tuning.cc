// Makes the sanitizers cheap and repeatable under an engine. OSS-Fuzz's builds
// leave this out.
#include <cstdint>

// The sanitizers and the linker's --wrap choose these names.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

// An input frees less than this, and older memory would only miss the cache.
const char* __asan_default_options() { return "quarantine_size_mb=10"; }

void __real___sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b);
void __real___sanitizer_cov_trace_const_cmp8(uint64_t a, uint64_t b);

// Most comparisons are UBSan's own checks of pointers. They would put
// addresses, which differ from run to run, into libFuzzer's mutations.
// Programs, heaps and stacks all lie between 2^44 and 2^48.
static bool Guides(uint64_t a, uint64_t b) {
  return a != b && (a >> 44) - 1 >= 15 && (b >> 44) - 1 >= 15;
}

void __wrap___sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b) {
  if (Guides(a, b)) __real___sanitizer_cov_trace_cmp8(a, b);
}

void __wrap___sanitizer_cov_trace_const_cmp8(uint64_t a, uint64_t b) {
  if (Guides(a, b)) __real___sanitizer_cov_trace_const_cmp8(a, b);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
