// Runs a user's program so that it says how and where it fails.
#ifndef HARNESS_REPORT_ENVIRONMENT_H_
#define HARNESS_REPORT_ENVIRONMENT_H_

#include <string>
#include <vector>

#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/fuzzing/crash.h"
#include "targets/fuzzing/hang_sampler.h"

namespace plumbline::harness {

/// What is built with a kit takes more conventions from this.
inline constexpr const char* kConventionsVariable = "PLUMBLINE_CONVENTIONS";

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

/// Runs a command that hangs, and has it sample its own stack.
inline targets::Crash PlaceHang(Command command, std::string_view input = "") {
  constexpr double kSeconds = 8;
  const ScratchFolder folder;
  command.environment.push_back(std::string(targets::kSampleHangVariable) +
                                "=1");
  command.log = folder.Write("stacks", "");  // Only a file keeps them all.
  Run(command, kSeconds, input);
  return targets::ReadHang(ReadFile(command.log));
}

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_ENVIRONMENT_H_
