// One stack cannot tell a loop that never ends from the functions that it
// calls. The frames that many stacks share can, and so can waiting for each
// frame to return.
#ifndef TARGETS_FUZZING_HANG_SAMPLER_H_
#define TARGETS_FUZZING_HANG_SAMPLER_H_

#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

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

#ifdef __x86_64__
/// Where a diverted frame was to return. It returns to this word instead, which
/// is no code, and so raises SIGSEGV.
inline uintptr_t diverted_from = 0;

// Diverts the frame that a signal interrupted, once it comes to its caller.
inline _Unwind_Reason_Code Divert(_Unwind_Context* frame, void* is_caller) {
  int interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(frame, &interrupted);
  if (!std::exchange(*static_cast<bool*>(is_caller), interrupted != 0))
    return _URC_NO_REASON;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  uintptr_t& slot = reinterpret_cast<uintptr_t*>(_Unwind_GetCFA(frame))[-1];
  if (slot == address)
    diverted_from =
        std::exchange(slot, reinterpret_cast<uintptr_t>(&diverted_from));
  return _URC_END_OF_STACK;
}
#endif

// Samples tell inlined functions apart. But they may all fall in one callee, so
// it then takes one after each return, until a frame does not return.
inline void SampleHang(int /*signal*/, siginfo_t* /*info*/,
                       [[maybe_unused]] void* context) {
  static int left = 40;
  SampleHangIn(0);
  bool returned = false;
#ifdef __x86_64__
  greg_t& next = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  returned = next == reinterpret_cast<greg_t>(&diverted_from);
  if (returned) next = static_cast<greg_t>(diverted_from);
#endif
  if (!returned && left-- == 0) std::_Exit(1);
  if (write(STDERR_FILENO, kHangMarker.data(), kHangMarker.size()) > 0 &&
      __sanitizer_print_stack_trace != nullptr)
    __sanitizer_print_stack_trace();
#ifdef __x86_64__
  if (bool is_caller = false; left == 0) {
    struct sigaction ours = {};
    sigaction(SIGALRM, nullptr, &ours);
    sigaction(SIGSEGV, &ours, nullptr);
    _Unwind_Backtrace(Divert, &is_caller);
  }
#endif
  SampleHangIn(left > 0 ? 1000 : 250'000);
}

/// Call it before an input is run.
inline void SampleIfItHangs() {
  if (static const bool asked = std::getenv(kSampleHangVariable) != nullptr;
      !asked)
    return;
  struct sigaction action = {};
  action.sa_sigaction = SampleHang;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGALRM, &action, nullptr);
  SampleHangIn(900'000);
}

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_HANG_SAMPLER_H_
