// Runs a child of ours one machine instruction at a time.
#ifndef HARNESS_PROCESS_STEPPER_H_
#define HARNESS_PROCESS_STEPPER_H_

#include <sched.h>
#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace plumbline::harness {

/// While it lives, the child's first thread moves only in Step.
class Stepper {
 public:
  /// Throws Unavailable if ptrace is not allowed here.
  explicit Stepper(pid_t child);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  /// True if, in place of an instruction, it took a signal and is now at the
  /// start of its handler. Throws InputError if the child ends.
  bool Step();

  /// As in `user_regs_struct`.
  [[nodiscard]] std::vector<uint64_t> Registers() const;

 private:
  void WaitForStop();

  pid_t child_;
  int signal_ = 0;  // To deliver with the next step.
  cpu_set_t our_cores_ = {};
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_STEPPER_H_
