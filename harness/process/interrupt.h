// Leaves nothing behind when we are ended. While the program owns children or
// scratch files, a signal becomes an exception, so that destructors end and
// remove them. Otherwise, or on a second signal, it ends the program at once.
#ifndef HARNESS_PROCESS_INTERRUPT_H_
#define HARNESS_PROCESS_INTERRUPT_H_

namespace plumbline::harness {

/// Not a std::exception, so that no general handler swallows it.
struct Interrupted {
  int signal;
};

/// Handles SIGINT, SIGTERM and SIGHUP.
void InstallInterruptHandlers();

/// Every wait on a Subprocess calls this. So should a long loop.
void ThrowIfInterrupted();

/// Forgets the signal and returns it, or 0, for a caller that will tidy up.
int ClearInterrupt();

/// Defers signals to ThrowIfInterrupted while it lives.
class CleanupScope {
 public:
  CleanupScope();
  CleanupScope(const CleanupScope&) = delete;
  CleanupScope& operator=(const CleanupScope&) = delete;
  ~CleanupScope();
};

/// Ends a process group when we are killed and no destructor can. The janitor
/// that does so is a small process that learns of our death when its socket
/// closes.
void EndGroupIfWeDie(int group);
void ForgetGroup(int group);

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_INTERRUPT_H_
