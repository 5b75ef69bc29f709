#ifndef HARNESS_REPORT_HANG_H_
#define HARNESS_REPORT_HANG_H_

#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/files.h"
#include "targets/fuzzing/crash.h"
#include "targets/fuzzing/hang_sampler.h"

namespace plumbline::harness {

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

#endif  // HARNESS_REPORT_HANG_H_
