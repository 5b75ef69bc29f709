#include <elf.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <future>
#include <map>
#include <set>
#include <thread>

#include "plumbline/frames_linux.h"
#include "procfs.h"

namespace plumbline::frames {
namespace {

using Clock = std::chrono::steady_clock;

// A thread that can run stops as soon as it has a core.
constexpr std::chrono::milliseconds kPatience(50);
constexpr std::chrono::seconds kTimeForRetries(2);

ReaderError CannotPause(pid_t pid, const std::string& reason) {
  return {ReaderError::Kind::kCannotPause,
          "cannot pause process " + std::to_string(pid) + ": " + reason};
}

std::vector<uint64_t> RegistersOf(pid_t thread) {
  std::vector<uint64_t> registers(sizeof(elf_gregset_t) / 8);
  iovec space = {registers.data(), sizeof(elf_gregset_t)};
  if (ptrace(PTRACE_GETREGSET, thread, intptr_t{NT_PRSTATUS}, &space) != 0)
    registers.clear();
  return registers;
}

class Pause {
 public:
  // With `may_stop`, it is of that one thread.
  Pause(pid_t pid, std::function<bool()> may_stop)
      : pid_(pid), may_stop_(std::move(may_stop)) {}
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;

  ~Pause() {
    for (const auto& [thread, signal] : held_signals_) {
      ptrace(PTRACE_DETACH, thread, nullptr, static_cast<intptr_t>(signal));
    }
  }

  // A running thread can start another, so go on until none is new.
  std::optional<ReaderError> StopAll() {
    while (true) {
      std::vector<pid_t> seized;
      for (const pid_t thread :
           may_stop_ ? std::vector{pid_} : ThreadIds(pid_)) {
        if (!met_.insert(thread).second) continue;
        if (IsInFragileCall(thread) || (may_stop_ && !may_stop_())) {
          if (!HasExited(thread)) threads_.push_back({.id = thread});
        } else if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0) {
          ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
          held_signals_[thread] = 0;
          seized.push_back(thread);
        } else if (errno != ESRCH && !HasExited(thread)) {
          return Refusal(thread);
        }
      }
      if (seized.empty()) break;
      for (const pid_t thread : seized) {
        AwaitStop(thread);
        KernelThread state = {.id = thread, .registers = RegistersOf(thread)};
        if (!state.registers.empty() || !HasExited(thread))
          threads_.push_back(std::move(state));
      }
    }
    if (threads_.empty()) return GoneError(pid_);
    return std::nullopt;
  }

  [[nodiscard]] const std::vector<KernelThread>& threads() const {
    return threads_;
  }

 private:
  // WNOWAIT leaves an exit status for the target's parent, which may be us, and
  // a signal in the kernel's hands, where it survives our death.
  void AwaitStop(pid_t thread) {
    constexpr int kFlags = WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL;
    for (std::chrono::microseconds nap(10);;
         nap = std::min(2 * nap, std::chrono::microseconds(1000))) {
      siginfo_t info = {};
      if (waitid(P_PID, static_cast<id_t>(thread), &info, kFlags) != 0) return;
      if (info.si_pid != 0) {
        // Our own stop has an event number above the signal.
        if (info.si_code == CLD_TRAPPED && info.si_status >> 8 == 0) {
          held_signals_[thread] = info.si_status;
        }
        return;
      }
      // In uninterruptible sleep it stops only once it wakes, which may be
      // never.
      if (Clock::now() > deadline_ ||
          (nap.count() > 10 && StatusField(thread, "State").starts_with('D')))
        return;
      std::this_thread::sleep_for(nap);
    }
  }

  [[nodiscard]] ReaderError Refusal(pid_t thread) const {
    const std::string tracer = StatusField(thread, "TracerPid");
    if (tracer.empty() || tracer == "0") return NoPermissionError(pid_);
    return CannotPause(pid_, "process " + tracer + " is tracing it");
  }

  pid_t pid_;
  std::function<bool()> may_stop_;
  std::set<pid_t> met_;
  Clock::time_point deadline_ = Clock::now() + kPatience;
  std::map<pid_t, int> held_signals_;  // By thread; 0 for none.
  std::vector<KernelThread> threads_;
};

// An exec kills the other threads and waits until their tracer has reaped them,
// while that tracer may be waiting in PTRACE_SEIZE for the exec.
void ReapKilledThreads(pid_t leader) {
  for (const pid_t thread : ThreadIds(leader)) {
    siginfo_t info = {};
    if (thread != leader && HasExited(thread))
      waitid(P_PID, static_cast<id_t>(thread), &info,
             WEXITED | WNOHANG | __WALL);
  }
}

std::optional<ReaderError> Hold(
    pid_t pid, const std::function<bool()>& may_stop,
    std::chrono::milliseconds longest,
    const std::function<void(std::span<const KernelThread>)>& action) {
  // Ctrl-Z would stop us, and so keep the target stopped.
  sigset_t stop;
  sigset_t before;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &stop, &before);
  const auto leader = static_cast<pid_t>(
      std::strtol(StatusField(pid, "Tgid").c_str(), nullptr, 10));
  std::optional<ReaderError> error;
  std::promise<std::vector<KernelThread>> stopped;
  std::promise<void> done;
  auto threads = stopped.get_future();
  bool lapsed = false;
  // A tracee that has not stopped cannot be detached, but the kernel lets all
  // of them go when the tracing thread ends.
  std::thread tracer([&, ended = done.get_future()] {
    const Clock::time_point deadline = Clock::now() + longest;
    Pause pause(pid, may_stop);
    error = pause.StopAll();
    stopped.set_value(pause.threads());
    lapsed = ended.wait_until(deadline) == std::future_status::timeout;
  });
  while (threads.wait_for(kPatience / 10) == std::future_status::timeout)
    ReapKilledThreads(leader);
  if (!error) action(threads.get());
  done.set_value();
  tracer.join();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error || !lapsed) return error;
  return CannotPause(
      pid, "reading it takes over " + std::to_string(longest.count()) + " ms");
}

}  // namespace

std::optional<ReaderError> WhileMostArePaused(
    pid_t pid,
    const std::function<void(std::span<const KernelThread>)>& action) {
  constexpr std::chrono::hours kNoLimit(24 * 365);
  return Hold(LiveThreadOf(pid), nullptr, kNoLimit, action);
}

std::optional<ReaderError> WhileThreadIsPaused(
    pid_t thread, std::chrono::milliseconds longest,
    const std::function<bool()>& may_stop,
    const std::function<void(const KernelThread&)>& action) {
  return Hold(thread, may_stop, longest,
              [&](std::span<const KernelThread> one) { action(one[0]); });
}

std::optional<ReaderError> WhilePaused(pid_t pid,
                                       const std::function<void()>& action) {
  for (const Clock::time_point deadline = Clock::now() + kTimeForRetries;;) {
    pid_t stuck = 0;
    std::optional<ReaderError> error =
        WhileMostArePaused(pid, [&](std::span<const KernelThread> threads) {
          for (const KernelThread& thread : threads) {
            if (thread.registers.empty() && !SleepOf(thread.id))
              stuck = thread.id;
          }
          if (stuck == 0) action();
        });
    if (stuck == 0) return error;
    if (Clock::now() > deadline)
      return CannotPause(
          pid, "its thread " + std::to_string(stuck) + " does not stop");
    std::this_thread::sleep_for(kPatience);
  }
}

}  // namespace plumbline::frames
