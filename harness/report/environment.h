// The environment variables that bear on how a user's program fails.
#ifndef HARNESS_REPORT_ENVIRONMENT_H_
#define HARNESS_REPORT_ENVIRONMENT_H_

#include <cstdlib>
#include <string>
#include <vector>

#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

/// What is built with a kit takes more conventions from this.
inline constexpr const char* kConventionsVariable = "PLUMBLINE_CONVENTIONS";

/// Empty if it is not set.
inline std::string Inherited(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

/// The command as a shell that has no conventions must be given it.
inline std::string WithConventions(const std::string& conventions,
                                   const std::string& command) {
  if (conventions.empty()) return command;
  return Format("{}={} {}", kConventionsVariable, ShellQuote(conventions),
                command);
}

/// Entries of a child's environment that put a stack in its crash report. The
/// options given here win. Symbolizing takes ten times as long as the crash.
inline std::vector<std::string> StackTraceSettings(bool symbolize,
                                                   const std::string& asan,
                                                   const std::string& ubsan) {
  const std::string both =
      Format("handle_abort=1:handle_sigill=1:allow_addr2line=1:symbolize={}",
             symbolize ? 1 : 0);
  return {Format("ASAN_OPTIONS={}:{}", both, asan),
          Format("UBSAN_OPTIONS=print_stacktrace=1:{}:{}", both, ubsan),
          "RUST_BACKTRACE=1"};
}

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_ENVIRONMENT_H_
