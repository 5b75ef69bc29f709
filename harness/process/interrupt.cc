#include "harness/process/interrupt.h"

#include <atomic>
#include <csignal>

namespace plumbline::harness {
namespace {

std::atomic<int> pending_signal{0};
std::atomic<int> open_scopes{0};

void OnSignal(int number) {
  if (pending_signal.exchange(number) == 0 && open_scopes > 0) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void InstallInterruptHandlers() {
  struct sigaction action {};
  action.sa_handler = OnSignal;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction old {};
    sigaction(number, nullptr, &old);
    const bool under_nohup = number == SIGHUP && old.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(number, &action, nullptr);
  }
}

void ThrowIfInterrupted() {
  if (const int number = pending_signal) throw Interrupted{number};
}

int ClearInterrupt() { return pending_signal.exchange(0); }

CleanupScope::CleanupScope() { ++open_scopes; }
CleanupScope::~CleanupScope() { --open_scopes; }

}  // namespace plumbline::harness
