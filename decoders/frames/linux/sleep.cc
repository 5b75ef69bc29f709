// Which system call a thread sleeps in, and whether a stop would harm it.

#include <sys/syscall.h>

#include <cstdlib>

#include "procfs.h"

namespace plumbline::frames {
namespace {

// By signal(7), the kernel resumes these after a stop, with the time left.
bool Restarts(pid_t thread, int64_t call, uint64_t first_argument) {
  switch (call) {
    case -1:  // It is in no call.
#ifdef SYS_poll
    case SYS_pause:
    case SYS_poll:
    case SYS_select:
#endif
    case SYS_clock_nanosleep:
    case SYS_flock:
    case SYS_futex:
    case SYS_nanosleep:
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_restart_syscall:
    case SYS_rt_sigsuspend:
    case SYS_wait4:
    case SYS_waitid:
      return true;
    case SYS_read: {
      // A socket may have a timeout, and a device or a file system any habit.
      const std::string file =
          LinkTarget(thread, "fd/" + std::to_string(first_argument));
      return file.starts_with("pipe:") || file.starts_with("/dev/pts/") ||
             file == "anon_inode:[eventfd]";
    }
    default:
      return false;
  }
}

// "running", or the call's number, any arguments, and two registers.
std::optional<Sleep> CallOf(pid_t thread) {
  const std::vector<std::string> lines = ReadLines(ProcPath(thread, "syscall"));
  if (lines.empty()) {
    return HasExited(thread) || StatusField(thread, "State").starts_with('R')
               ? std::nullopt
               : std::optional(Sleep());
  }
  std::vector<uint64_t> numbers;
  char* rest = nullptr;
  for (const char* at = lines[0].c_str();; at = rest) {
    const uint64_t number = std::strtoull(at, &rest, 0);
    if (rest == at) break;
    numbers.push_back(number);
  }
  if (numbers.size() < 3) return std::nullopt;
  const auto call = static_cast<int64_t>(numbers[0]);
  return Sleep{.call = call,
               .stack_pointer = numbers[numbers.size() - 2],
               .program_counter = numbers.back(),
               .fragile = !Restarts(thread, call, numbers[1])};
}

}  // namespace

bool IsInFragileCall(pid_t thread) {
  const std::optional<Sleep> sleep = CallOf(thread);
  return sleep && sleep->fragile;
}

std::optional<Sleep> SleepOf(pid_t thread) {
  std::optional<Sleep> sleep = CallOf(thread);
  if (!sleep) return sleep;
  for (const std::string& line : ReadLines(ProcPath(thread, "status"))) {
    if (line.find("_ctxt_switches:") != std::string::npos)
      sleep->switches += line;
  }
  return sleep;
}

std::optional<Work> WorkOf(pid_t thread) {
  const std::string task = "task/" + std::to_string(thread);
  const std::vector<std::string> stat =
      ReadLines(ProcPath(thread, task + "/stat"));
  if (stat.empty()) return std::nullopt;
  // The times are the twelfth and thirteenth fields after its name.
  size_t at = stat.back().rfind(')');
  for (int field = 0; field < 12; ++field) at = stat.back().find(' ', at + 1);
  char* rest = nullptr;
  Work work = {std::strtoull(stat.back().c_str() + at + 1, &rest, 10),
               std::strtoull(rest, nullptr, 10)};
  for (const char* file : {"/status", "/io"}) {
    for (const std::string& line : ReadLines(ProcPath(thread, task + file))) {
      const uint64_t value =
          std::strtoull(line.c_str() + line.find(':') + 1, nullptr, 10);
      if (line.starts_with("voluntary_ctxt_switches:")) work.sleeps = value;
      if (line.starts_with("syscr:")) work.reads = value;
      if (line.starts_with("syscw:")) work.writes = value;
      if (line.starts_with("wchar:")) work.bytes_written = value;
    }
  }
  return work;
}

}  // namespace plumbline::frames
