#include <elf.h>
#include <sys/procfs.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <map>
#include <thread>

#include "plumbline/frames_linux.h"
#include "procfs.h"

namespace plumbline::frames {
namespace {

using Clock = std::chrono::steady_clock;

// A thread that can run stops as soon as it has a core.
constexpr std::chrono::milliseconds kPatience(100);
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
  explicit Pause(pid_t pid) : pid_(pid) {}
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
      for (const pid_t thread : ThreadIds(pid_)) {
        if (held_signals_.contains(thread)) continue;
        if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0) {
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

  [[nodiscard]] std::span<const KernelThread> threads() const {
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
  Clock::time_point deadline_ = Clock::now() + kPatience;
  std::map<pid_t, int> held_signals_;  // By thread; 0 for none.
  std::vector<KernelThread> threads_;
};

}  // namespace

std::optional<ReaderError> WhileMostArePaused(
    pid_t pid,
    const std::function<void(std::span<const KernelThread>)>& action) {
  // Ctrl-Z would stop us, and so keep the target stopped.
  sigset_t stop;
  sigset_t before;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  pthread_sigmask(SIG_BLOCK, &stop, &before);
  // A tracee that has not stopped cannot be detached, but the kernel lets all
  // of them go when the tracing thread ends.
  std::optional<ReaderError> error;
  std::thread([&] {
    Pause pause(LiveThreadOf(pid));
    error = pause.StopAll();
    if (!error) action(pause.threads());
  }).join();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return error;
}

std::optional<ReaderError> WhilePaused(pid_t pid,
                                       const std::function<void()>& action) {
  for (const Clock::time_point deadline = Clock::now() + kTimeForRetries;;) {
    pid_t stuck = 0;
    std::optional<ReaderError> error =
        WhileMostArePaused(pid, [&](std::span<const KernelThread> threads) {
          for (const KernelThread& thread : threads) {
            if (thread.registers.empty()) stuck = thread.id;
          }
          if (stuck == 0) action();
        });
    if (stuck == 0) return error;
    if (Clock::now() > deadline)
      return CannotPause(
          pid, "its thread " + std::to_string(stuck) + " does not stop");
    std::this_thread::sleep_for(kPatience / 2);
  }
}

}  // namespace plumbline::frames
