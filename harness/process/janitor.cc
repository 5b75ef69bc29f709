#include "harness/process/janitor.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace plumbline::harness {
namespace {

[[noreturn]] void Serve(int socket) {
  setsid();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(number, SIG_IGN);
  }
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
    Serve(ends[1]);
  }
  close(ends[1]);
  return ends[0];
}

void Tell(pid_t message) {
  static const int socket = StartJanitor();
  send(socket, &message, sizeof message, MSG_NOSIGNAL);
}

}  // namespace

void EndGroupIfWeDie(pid_t group) { Tell(group); }
void ForgetGroup(pid_t group) { Tell(-group); }

}  // namespace plumbline::harness
