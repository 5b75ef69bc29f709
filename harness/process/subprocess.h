// Runs other programs, with no shell. A child leads a process group of its own,
// which ends with the Subprocess, on Ctrl-C, and even if we are killed.
#ifndef HARNESS_PROCESS_SUBPROCESS_H_
#define HARNESS_PROCESS_SUBPROCESS_H_

#include <sys/types.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/process/interrupt.h"
#include "support/clock.h"

namespace plumbline::harness {

struct Command {
  std::vector<std::string> argv;         ///< argv[0] is looked up on PATH.
  std::vector<std::string> environment;  ///< "NAME=value" sets; "NAME" unsets.
  std::string directory;                 ///< Ours, if empty.
  std::string log;  ///< If set, both outputs go to this file, not to us.
  /// Output that is waiting to be taken may grow to this, then reading stops.
  size_t output_limit = size_t{64} << 20;
};

struct ExitStatus {
  int code = 0;    ///< Meaningful when `signal` is 0.
  int signal = 0;  ///< The signal that ended it.

  [[nodiscard]] bool ok() const { return code == 0 && signal == 0; }
  /// "exited with status 3", "was killed by SIGSEGV".
  [[nodiscard]] std::string Describe() const;
};

/// Waits take a deadline on Now()'s clock, move data in all three directions so
/// that no full pipe blocks the child, and throw Interrupted on Ctrl-C.
class Subprocess {
 public:
  /// Throws InputError if the program cannot be started.
  explicit Subprocess(const Command& command);
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  [[nodiscard]] pid_t pid() const { return pid_; }

  /// Queues `text` for the child's standard input.
  void Send(std::string_view text);
  /// Closes the child's standard input once the queue is written.
  void CloseInput();

  /// The next line, without its newline. Nothing at the deadline, at the end of
  /// the output, or when the output is full.
  std::optional<std::string> ReadLine(double deadline);
  /// Nothing if the child still runs at the deadline.
  std::optional<ExitStatus> Wait(double deadline);
  /// Signals the child alone, unless it has ended.
  void Signal(int number);

  /// Whether it has read all that was sent. Its input must not have been
  /// closed.
  [[nodiscard]] bool TookItsInput() const;

  /// Output that ReadLine has not taken.
  [[nodiscard]] std::string_view output() const {
    return std::string_view(output_).substr(taken_);
  }
  [[nodiscard]] bool output_ended() const { return fds_[kOutput] < 0; }
  [[nodiscard]] bool output_full() const {
    return output().size() >= output_limit_;
  }
  /// Standard error since the last call; of a flood, the start and the end.
  std::string TakeErrors();

 private:
  enum Stream : uint8_t { kInput, kOutput, kErrors };

  bool Exchange(double seconds);
  void WriteInput();
  void ReadFrom(Stream stream);
  void Close(Stream stream);
  bool Reap();

  CleanupScope cleanup_;
  pid_t pid_ = -1;
  std::array<int, 3> fds_{-1, -1, -1};
  std::string input_;
  size_t written_ = 0;
  bool close_input_ = false;
  std::string output_;
  size_t taken_ = 0;
  size_t output_limit_;
  std::string errors_;
  std::optional<ExitStatus> status_;
};

struct Completed {
  std::optional<ExitStatus> status;  ///< None if it timed out or flooded.
  std::string output;
  std::string errors;
  size_t output_limit = SIZE_MAX;

  [[nodiscard]] bool flooded() const { return output.size() >= output_limit; }
  [[nodiscard]] bool ok() const { return status && status->ok(); }
  /// ExitStatus::Describe, or the limit that it reached.
  [[nodiscard]] std::string Describe() const;
};

/// Runs `command` to its end, for `seconds`, or until its output is full.
Completed Run(const Command& command, double seconds,
              std::string_view input = "");

/// Like Run, but throws InputError, with the child's errors, unless it
/// succeeds.
Completed MustRun(const Command& command, double seconds,
                  std::string_view input = "");

/// A name with a slash is a path; any other is looked up on PATH.
std::optional<std::string> FindProgram(const std::string& name);
std::vector<std::string> PathDirectories();

/// The cores that we may use.
size_t CoreCount();

}  // namespace plumbline::harness

#endif  // HARNESS_PROCESS_SUBPROCESS_H_
