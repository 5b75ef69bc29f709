// Runs a child of ours one machine instruction at a time.
#ifndef HARNESS_PROCESS_STEPPER_H_
#define HARNESS_PROCESS_STEPPER_H_

#include <sched.h>
#include <sys/types.h>

namespace plumbline::harness {

/// While it lives, the child's first thread moves only in Step.
class Stepper {
 public:
  /// Throws Unavailable if ptrace is not allowed here.
  explicit Stepper(pid_t child);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  /// Throws InputError if the child ends.
  void Step();

 private:
  void WaitForStop();

  pid_t child_;
  int signal_ = 0;  // To deliver with the next step.
  cpu_set_t our_cores_ = {};
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_STEPPER_H_
