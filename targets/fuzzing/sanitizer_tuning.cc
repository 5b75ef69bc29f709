// Makes the sanitizers cheap and repeatable under an engine. OSS-Fuzz's builds
// leave this out.
#include <cstdint>

// The sanitizers and the linker's --wrap choose these names.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

// An input frees less than this, and older memory would only miss the cache.
const char* __asan_default_options() { return "quarantine_size_mb=10"; }

void __real___sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b);
void __real___sanitizer_cov_trace_const_cmp8(uint64_t constant, uint64_t b);
void __real___sanitizer_cov_trace_const_cmp1(uint8_t constant, uint8_t b);

// Most comparisons that reach libFuzzer are UBSan's own: of a bool or an offset
// with 0, 1 or 2, and of two pointers. Those would put addresses, which differ
// from run to run, into its mutations. An input's own numbers of that size are
// dropped too, so the engine must reach those without this help.
static bool IsAddress(uint64_t value) {
  return value >> 44 != 0 && value >> 48 == 0;
}

void __wrap___sanitizer_cov_trace_cmp8(uint64_t a, uint64_t b) {
  if (a != b && !IsAddress(a) && !IsAddress(b))
    __real___sanitizer_cov_trace_cmp8(a, b);
}

void __wrap___sanitizer_cov_trace_const_cmp8(uint64_t constant, uint64_t b) {
  if (constant > 2 && !IsAddress(b))
    __real___sanitizer_cov_trace_const_cmp8(constant, b);
}

void __wrap___sanitizer_cov_trace_const_cmp1(uint8_t constant, uint8_t b) {
  if (constant > 2) __real___sanitizer_cov_trace_const_cmp1(constant, b);
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
