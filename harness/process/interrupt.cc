#include "harness/process/interrupt.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace plumbline::harness {
namespace {

constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<int> pending_signal{0};
std::atomic<int> open_scopes{0};

void OnSignal(int number) {
  if (pending_signal.exchange(number) == 0 && open_scopes > 0) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

[[noreturn]] void RunJanitor(int socket) {
  setsid();
  for (const int number : kEndingSignals) std::signal(number, SIG_IGN);
  // Holding any other descriptor would keep a pipe of ours from closing.
  dup2(socket, STDIN_FILENO);
  closefrom(STDIN_FILENO + 1);

  std::array<pid_t, 4096> groups{};
  pid_t message = 0;
  while (read(STDIN_FILENO, &message, sizeof message) == sizeof message) {
    auto* const slot =
        std::find(groups.begin(), groups.end(), message > 0 ? 0 : -message);
    if (slot != groups.end()) *slot = std::max(message, 0);
  }
  // SIGTERM first: afl-fuzz has children in other sessions to end.
  for (const int number : {SIGTERM, SIGKILL}) {
    bool any = false;
    for (const pid_t group : groups) {
      if (group > 0 && kill(-group, number) == 0) any = true;
    }
    if (any && number == SIGTERM) usleep(500'000);
  }
  _exit(0);
}

int StartJanitor() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return -1;
  }
  if (fork() == 0) {
    close(ends[0]);
    RunJanitor(ends[1]);
  }
  close(ends[1]);
  return ends[0];
}

void TellJanitor(pid_t message) {
  static const int socket = StartJanitor();
  send(socket, &message, sizeof message, MSG_NOSIGNAL);
}

}  // namespace

void InstallInterruptHandlers() {
  struct sigaction action {};
  action.sa_handler = OnSignal;
  for (const int number : kEndingSignals) {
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

void EndGroupIfWeDie(int group) { TellJanitor(group); }
void ForgetGroup(int group) { TellJanitor(-group); }

}  // namespace plumbline::harness
