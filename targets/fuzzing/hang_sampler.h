// One stack cannot tell a loop that never ends from the functions that it
// calls. The frames that many stacks share can.
#ifndef TARGETS_FUZZING_HANG_SAMPLER_H_
#define TARGETS_FUZZING_HANG_SAMPLER_H_

#include <execinfo.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <string_view>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" __attribute__((weak)) void __sanitizer_print_stack_trace();

namespace plumbline::targets {

/// If it is set, a fuzzer whose input is slow prints its stack a number of
/// times, each after the marker, and exits.
inline constexpr const char* kSampleHangVariable = "PLUMBLINE_SAMPLE_HANG";
inline constexpr std::string_view kHangMarker = "PLUMBLINE HANG\n";

inline void SampleHangIn(int microseconds) {
  const itimerval once = {{}, {0, microseconds}};
  setitimer(ITIMER_REAL, &once, nullptr);
}

// INT_MAX if the stack is cut, as it then ends elsewhere than the first did.
inline int StackDepth() {
  std::array<void*, 256> frames = {};
  const int depth = backtrace(frames.data(), frames.size());
  static const void* const root = frames[std::max(depth, 1) - 1];
  return frames[std::max(depth, 1) - 1] == root ? depth : INT_MAX;
}

// A loop may spend nearly all of its time in a callee, so this takes many
// samples. Printing is slow, so it prints only some of the shallowest.
inline void SampleHang(int /*signal*/) {
  static int left = 4000;
  static int shallowest = INT_MAX;
  static int to_print = 40;
  const int depth = StackDepth();
  if (depth < shallowest) to_print = 40;
  if (depth <= shallowest && to_print-- > 0) {
    shallowest = depth;
    if (write(STDERR_FILENO, kHangMarker.data(), kHangMarker.size()) > 0 &&
        __sanitizer_print_stack_trace != nullptr)
      __sanitizer_print_stack_trace();
  }
  if (--left == 0) std::_Exit(1);
  SampleHangIn(50);
}

/// Call it before an input is run.
inline void SampleIfItHangs() {
  if (static const bool asked = std::getenv(kSampleHangVariable) != nullptr;
      !asked)
    return;
  StackDepth();  // Its first call allocates, which a handler may not.
  std::signal(SIGALRM, SampleHang);
  SampleHangIn(900'000);
}

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_HANG_SAMPLER_H_
