#include <sys/ptrace.h>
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

// A thread in uninterruptible sleep does not stop until it wakes.
constexpr std::chrono::seconds kPatience(2);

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
        if (!AwaitStop(thread)) return CannotPause("a thread does not stop");
      }
    }
    if (held_signals_.empty()) return GoneError(pid_);
    return std::nullopt;
  }

 private:
  // WNOWAIT leaves an exit status for the target's parent, which may be us, and
  // a signal in the kernel's hands, where it survives our death.
  bool AwaitStop(pid_t thread) {
    constexpr int kFlags = WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL;
    std::chrono::microseconds nap(10);
    while (true) {
      siginfo_t info = {};
      if (waitid(P_PID, static_cast<id_t>(thread), &info, kFlags) != 0) {
        return true;
      }
      if (info.si_pid != 0) {
        // Our own stop has an event number above the signal.
        if (info.si_code == CLD_TRAPPED && info.si_status >> 8 == 0) {
          held_signals_[thread] = info.si_status;
        }
        return true;
      }
      if (Clock::now() > deadline_) return false;
      std::this_thread::sleep_for(nap);
      nap = std::min(2 * nap, std::chrono::microseconds(1000));
    }
  }

  [[nodiscard]] ReaderError CannotPause(const std::string& reason) const {
    return {ReaderError::Kind::kCannotPause,
            "cannot pause process " + std::to_string(pid_) + ": " + reason};
  }

  [[nodiscard]] ReaderError Refusal(pid_t thread) const {
    const std::string tracer = StatusField(thread, "TracerPid");
    if (tracer.empty() || tracer == "0") return NoPermissionError(pid_);
    return CannotPause("process " + tracer + " is tracing it");
  }

  pid_t pid_;
  Clock::time_point deadline_ = Clock::now() + kPatience;
  std::map<pid_t, int> held_signals_;  // By thread; 0 for none.
};

}  // namespace

std::optional<ReaderError> WhilePaused(pid_t pid,
                                       const std::function<void()>& action) {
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
    if (!error) action();
  }).join();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return error;
}

}  // namespace plumbline::frames
