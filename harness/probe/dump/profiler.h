// An installed profiler, ready to be pointed at one of our children.
#ifndef HARNESS_PROBE_DUMP_PROFILER_H_
#define HARNESS_PROBE_DUMP_PROFILER_H_

#include "harness/probe/driver.h"
#include "harness/probe/dump/output.h"
#include "harness/probe/fault.h"
#include "harness/runtime/runtimes.h"

namespace plumbline::harness::dump {

struct Dump {
  /// What kept it from reading the process, by its own account.
  enum Obstacle : uint8_t {
    kNone,
    kUnsupported,
    kNoPermission,
    kCannotStart,  ///< A wrong option, or no script, module or library.
  };

  std::optional<Fault> breakdown;  ///< Set unless it printed stacks.
  Obstacle obstacle = kNone;
  std::vector<Frames> threads;  ///< None is empty.
  /// It listed no thread, doubted a stack, or ended itself with an error.
  bool declined = false;
  std::string message;  ///< How it ended, and what it said.
};

class Profiler {
 public:
  /// `words` are a profiler's name or path, or a command with {pid} in it.
  /// Throws InputError if they are neither.
  Profiler(const std::vector<std::string>& words, bool native, double timeout);

  /// With its version, if it has a driver: "py-spy 0.4.2".
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool native() const { return native_; }

  /// In its mode that only reads, if its driver has one.
  [[nodiscard]] Profiler Unpaused() const;

  /// What a shell runs to dump that process.
  [[nodiscard]] std::string Commands(const Python& python,
                                     std::string_view pid) const;
  /// Throws InputError if it cannot be started.
  [[nodiscard]] Dump Run(const Python& python, pid_t pid) const;

 private:
  [[nodiscard]] std::vector<Frames> Read(std::string output) const;

  std::string name_;
  std::string command_;  // The user's own, in place of a driver.
  Driver driver_;
  std::vector<std::string> refusals_ = {"unsupported", "not supported"};
  bool native_;
  double timeout_;
};

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_PROFILER_H_
