// An installed profiler, ready to be pointed at one of our children.
#ifndef HARNESS_PROBE_PROFILER_H_
#define HARNESS_PROBE_PROFILER_H_

#include <sys/types.h>

#include <string>
#include <vector>

#include "harness/probe/compare.h"
#include "harness/runtime/pythons.h"

namespace plumbline::harness {

struct Dump {
  /// What kept it from reading the process, by its own account.
  enum Obstacle : uint8_t {
    kNone,
    kUnsupported,
    kNoPermission,
    kCannotStart,  ///< A wrong option, or no script, module or library.
  };

  std::optional<Fault::Kind> breakdown;  ///< Set unless it printed stacks.
  Obstacle obstacle = kNone;
  std::vector<Frames> threads;  ///< None is empty.
  std::string message;          ///< How it ended, and what it said.
};

class Profiler {
 public:
  /// `words` are a profiler's name or path, or a command with {pid} in it.
  /// Throws InputError if they are neither.
  Profiler(const std::vector<std::string>& words, bool native, double timeout);

  /// With its version, if it has a driver: "py-spy 0.4.2".
  [[nodiscard]] std::string Describe() const;

  [[nodiscard]] bool native() const { return native_; }

  /// Throws InputError if it cannot be started.
  [[nodiscard]] Dump Run(const Python& python, pid_t pid) const;

  /// The same command for a shell, on the last job put in the background.
  [[nodiscard]] std::string ShellLine(const Python& python) const;

 private:
  void UseDriver(const std::string& given);
  [[nodiscard]] std::vector<std::string> Words(const Python& python,
                                               const std::string& pid) const;

  Driver driver_;
  std::string program_;  // Empty if the command names none of its own.
  bool native_;
  bool through_shell_ = false;
  double timeout_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_PROFILER_H_
