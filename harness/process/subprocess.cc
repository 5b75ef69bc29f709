#include "harness/process/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

constexpr size_t kKeptErrorBytes = 32768;  // At each end.
constexpr double kPollSeconds = 0.02;

std::vector<std::string> EnvironmentWith(
    const std::vector<std::string>& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.emplace_back(*entry);
  }
  for (const std::string& change : changes) {
    const std::string name = change.substr(0, change.find('=')) + "=";
    std::erase_if(variables, [&](const std::string& old) {
      return old.starts_with(name);
    });
    if (change.starts_with(name)) variables.push_back(change);
  }
  return variables;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

// Returns an errno value, or 0.
int Spawn(const std::string& program, const Command& command,
          const std::array<int, 3>& streams, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int fd = 0; fd < 3; ++fd) {
    posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
  }
  if (!command.log.empty()) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO,
                                     command.log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0666);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  }
  if (!command.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> argv = command.argv;
  std::vector<std::string> environment = EnvironmentWith(command.environment);
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, &attributes,
                  Pointers(argv).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

std::string ExitStatus::Describe() const {
  if (signal == 0) return Format("exited with status {}", code);
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? Format("was killed by SIG{}", name)
                         : Format("was killed by signal {}", signal);
}

Subprocess::Subprocess(const Command& command)
    : output_limit_(command.output_limit) {
  const std::string& name = command.argv.at(0);
  std::optional<std::string> program = FindProgram(name);
  if (!program) {
    const bool is_path = Contains(name, "/");
    throw InputError(Format("cannot run {}: {}", Printable(name),
                            !Exists(name) ? "no such program"
                            : is_path     ? "it is not executable"
                                          : "it is not on PATH; put ./ first"));
  }
  if (!command.directory.empty() && !program->starts_with('/')) {
    program = RealPath(".") + "/" + *program;
  }
  // A child that closes its input must not end us.
  std::signal(SIGPIPE, SIG_IGN);

  std::array<int, 3> theirs{-1, -1, -1};
  int error = 0;
  for (const Stream stream : {kInput, kOutput, kErrors}) {
    std::array<int, 2> ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) error = errno;
    fds_[stream] = ends[stream == kInput ? 1 : 0];
    theirs[stream] = ends[stream == kInput ? 0 : 1];
    fcntl(fds_[stream], F_SETFL, O_NONBLOCK);
  }
  if (error == 0) error = Spawn(*program, command, theirs, pid_);
  for (const int fd : theirs) close(fd);
  if (error != 0) {
    for (const Stream stream : {kInput, kOutput, kErrors}) Close(stream);
    throw InputError(
        Format("cannot run {}: {}", Printable(name), std::strerror(error)));
  }
  EndGroupIfWeDie(pid_);
}

// The child is collected only here, so until now its id cannot be reused and
// the signal reaches no stranger.
Subprocess::~Subprocess() {
  kill(-pid_, SIGKILL);
  kill(pid_, SIGKILL);  // It may have left its group.
  ForgetGroup(pid_);
  for (const Stream stream : {kInput, kOutput, kErrors}) Close(stream);
  while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void Subprocess::Close(Stream stream) {
  if (fds_[stream] >= 0) close(std::exchange(fds_[stream], -1));
}

void Subprocess::Send(std::string_view text) {
  if (fds_[kInput] < 0) return;
  input_ += text;
  WriteInput();
}

void Subprocess::CloseInput() {
  close_input_ = true;
  WriteInput();
}

bool Subprocess::TookItsInput() const {
  int unread = 0;
  return ioctl(fds_[kInput], FIONREAD, &unread) == 0 && unread == 0;
}

void Subprocess::WriteInput() {
  if (fds_[kInput] >= 0 && written_ < input_.size()) {
    const ssize_t size =
        write(fds_[kInput], input_.data() + written_, input_.size() - written_);
    if (size > 0) written_ += size;
    if (size < 0 && errno == EPIPE) Close(kInput);
  }
  if (written_ < input_.size()) return;
  input_.clear();
  written_ = 0;
  if (close_input_) Close(kInput);
}

void Subprocess::ReadFrom(Stream stream) {
  static std::array<char, 65536> buffer;
  const ssize_t size = read(fds_[stream], buffer.data(), buffer.size());
  if (size == 0) Close(stream);
  if (size <= 0) return;
  (stream == kOutput ? output_ : errors_).append(buffer.data(), size);
  if (errors_.size() > 3 * kKeptErrorBytes) {
    errors_.replace(kKeptErrorBytes, errors_.size() - 2 * kKeptErrorBytes,
                    "\n[...]\n");
  }
}

// Returns whether anything moved.
bool Subprocess::Exchange(double seconds) {
  ThrowIfInterrupted();
  std::array<pollfd, 3> polls{{
      {input_.empty() ? -1 : fds_[kInput], POLLOUT, 0},
      {output_full() ? -1 : fds_[kOutput], POLLIN, 0},
      {fds_[kErrors], POLLIN, 0},
  }};
  const int milliseconds = static_cast<int>(std::max(seconds, 0.0) * 1000);
  if (poll(polls.data(), polls.size(), milliseconds) <= 0) return false;
  if (polls[kInput].revents != 0) WriteInput();
  for (const Stream stream : {kOutput, kErrors}) {
    if (polls[stream].revents != 0) ReadFrom(stream);
  }
  return true;
}

bool Subprocess::Reap() {
  siginfo_t info{};
  if (!status_ &&
      waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      info.si_pid != 0) {
    status_ = info.si_code == CLD_EXITED ? ExitStatus{info.si_status, 0}
                                         : ExitStatus{0, info.si_status};
  }
  return status_.has_value();
}

std::optional<std::string> Subprocess::ReadLine(double deadline) {
  size_t searched = 0;
  for (bool last_try = false;;) {
    const size_t end = output().find('\n', searched);
    if (end != std::string_view::npos) {
      std::string line(output().substr(0, end));
      taken_ += end + 1;
      if (taken_ > output_.size() / 2)
        output_.erase(0, std::exchange(taken_, 0));
      return line;
    }
    searched = output().size();
    if (last_try || output_ended() || output_full()) return std::nullopt;
    const double left = deadline - Now();
    last_try = left <= 0;
    // A grandchild may hold the pipe open after the child has gone.
    if (!Exchange(std::min(left, kPollSeconds)) && Reap() && !Exchange(0)) {
      Close(kOutput);
    }
  }
}

std::optional<ExitStatus> Subprocess::Wait(double deadline) {
  for (double pause = 0.001; !Reap();
       pause = std::min(2 * pause, kPollSeconds)) {
    const double left = deadline - Now();
    if (Exchange(std::min(left, pause))) pause = 0.0005;
    if (left <= 0 && !Reap()) return std::nullopt;
  }
  // A pipe holds at most this many reads of what the child left in it.
  constexpr int kMostReads = 32;
  for (int i = 0; i < kMostReads && Exchange(0);) ++i;
  return status_;
}

void Subprocess::Signal(int number) {
  if (!Reap()) kill(pid_, number);
}

std::string Subprocess::TakeErrors() { return std::exchange(errors_, {}); }

std::string Completed::Describe() const {
  if (flooded()) {
    return Format("printed more than the limit of {} bytes",
                  WithCommas(output_limit));
  }
  return status ? status->Describe() : "ran out of time";
}

Completed Run(const Command& command, double seconds, std::string_view input) {
  Subprocess child(command);
  child.Send(input);
  child.CloseInput();
  const double deadline = Now() + seconds;
  std::optional<ExitStatus> status;
  do {
    status = child.Wait(std::min(deadline, Now() + 0.2));
  } while (!status && !child.output_full() && Now() < deadline);
  // Whatever its exit status, the output may be cut.
  if (child.output_full()) status.reset();
  return {status, std::string(child.output()), child.TakeErrors(),
          command.output_limit};
}

std::vector<std::string> PathDirectories() {
  const char* path = std::getenv("PATH");
  const auto parts = Split(path != nullptr ? path : "/usr/bin:/bin", ":");
  return {parts.begin(), parts.end()};
}

std::optional<std::string> FindProgram(const std::string& name) {
  if (Contains(name, "/")) {
    return IsExecutable(name) ? std::optional(name) : std::nullopt;
  }
  for (const std::string& directory : PathDirectories()) {
    std::string path = Format("{}/{}", directory, name);
    if (IsExecutable(path)) return path;
  }
  return std::nullopt;
}

Completed MustRun(const Command& command, double seconds,
                  std::string_view input) {
  Completed run = Run(command, seconds, input);
  if (!run.ok()) {
    throw InputError(Format("{} {}:\n{}",
                            Excerpt(ShellCommand(command.argv), 1000),
                            run.Describe(), PrintableLines(run.errors)));
  }
  return run;
}

size_t CoreCount() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : 1;
}

}  // namespace plumbline::harness
