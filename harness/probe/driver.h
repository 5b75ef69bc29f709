// A driver is a shell script that runs one profiler. Those that dump a parked
// Python are drivers/dump/PROFILER.sh, and print its stacks. Those that sample
// are drivers/LANGUAGE/PROFILER[.MODE].sh, and write the file `profile`. So do
// those of drivers/unwind/, from the file perf.data.
#ifndef HARNESS_PROBE_DRIVER_H_
#define HARNESS_PROBE_DRIVER_H_

#include "harness/process/subprocess.h"

namespace plumbline::harness {

struct Driver {
  enum Kind : uint8_t { kDumps, kSamples, kUnwinds };

  /// Gives a variable of the script's that shell word, if it has the variable.
  bool Set(std::string_view variable, std::string_view word);
  /// What follows `key` in each of its comments such as "# needs perf".
  [[nodiscard]] std::vector<std::string> Header(std::string_view key) const;
  /// Its variables, then `first`, and then the script without its comments.
  [[nodiscard]] std::string Commands(const std::string& first = "") const;
  [[nodiscard]] std::vector<std::string> Languages() const;
  [[nodiscard]] std::vector<std::string> Checks() const;
  /// "py-spy 0.4.2", and any --mode. It asks the profiler.
  [[nodiscard]] std::string NameAndVersion(double timeout) const;

  Kind kind = kDumps;
  std::string folder;
  std::string name;
  std::string mode;
  std::string script;
  std::string program;  ///< The profiler, as the user named it.
  std::string setup;    ///< Sets the variables.
};

std::vector<Driver> Drivers(Driver::Kind kind);

/// `profiler` is a name, or a path that ends in one.
bool HasDriver(Driver::Kind kind, const std::string& profiler);

/// Throws InputError if there is none, or if a program that it needs is absent.
Driver FindDriver(Driver::Kind kind, const std::string& profiler,
                  const std::string& mode = "");

Completed RunShell(const std::string& commands, double timeout,
                   const std::string& folder = "", std::string_view input = "");

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_DRIVER_H_
