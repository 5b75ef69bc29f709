#include "harness/process/stepper.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include <cerrno>
#include <climits>
#include <cstring>

#include "harness/process/interrupt.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {

Stepper::Stepper(pid_t child) : child_(child) {
  if (ptrace(PTRACE_SEIZE, child, 0, PTRACE_O_EXITKILL) != 0 ||
      ptrace(PTRACE_INTERRUPT, child, 0, 0) != 0) {
    throw Unavailable(
        Format("cannot trace our own child: {}", std::strerror(errno)));
  }
  WaitForStop();
  // A step costs several times as much if it must wake another core.
  sched_getaffinity(0, sizeof our_cores_, &our_cores_);
  cpu_set_t one = {};
  CPU_SET(sched_getcpu(), &one);
  for (const pid_t each : {0, child}) sched_setaffinity(each, sizeof one, &one);
}

Stepper::~Stepper() {
  ptrace(PTRACE_DETACH, child_, 0, signal_);
  sched_setaffinity(0, sizeof our_cores_, &our_cores_);
}

bool Stepper::Step() {
  const bool delivers = signal_ != 0;
  if (ptrace(PTRACE_SINGLESTEP, child_, 0, signal_) != 0)
    throw InputError(Format("cannot step our child: {}", std::strerror(errno)));
  WaitForStop();
  return delivers;
}

std::vector<uint64_t> Stepper::Registers() const {
  std::vector<uint64_t> all(sizeof(user_regs_struct) / sizeof(uint64_t));
  iovec place = {all.data(), sizeof(user_regs_struct)};
  if (ptrace(PTRACE_GETREGSET, child_, NT_PRSTATUS, &place) != 0)
    throw InputError(
        Format("our child has no registers: {}", std::strerror(errno)));
  return all;
}

// It leaves an ended child for its Subprocess to collect.
void Stepper::WaitForStop() {
  siginfo_t info = {};
  do {
    ThrowIfInterrupted();
  } while (waitid(P_PID, child_, &info, WEXITED | WSTOPPED | WNOWAIT) != 0 &&
           errno == EINTR);
  if (info.si_code != CLD_TRAPPED)
    throw InputError("the program ended while it was being stepped");
  const bool is_ours = info.si_status == SIGTRAP || info.si_status > UCHAR_MAX;
  signal_ = is_ours ? 0 : info.si_status;
}

}  // namespace plumbline::harness
