// Runs oracles/frames/busy.py, and judges samples of it.
#ifndef HARNESS_CHECK_FRAMES_BUSY_PROGRAM_H_
#define HARNESS_CHECK_FRAMES_BUSY_PROGRAM_H_

#include <cstdint>
#include <string>

#include "harness/runtime/runtimes.h"

namespace plumbline::harness {

struct SampleCounts {
  uint64_t taken = 0;
  uint64_t dropped = 0;  ///< The walker vouched for none of the stack.
  uint64_t callers_only = 0;
  uint64_t impossible = 0;  ///< Accepted, but there is no such stack.
  uint64_t stale = 0;       ///< Of those: code freed before the sample began.
  uint64_t system_calls = 0;
};

/// Takes single samples of that workload, with no second attempts, and adds
/// them to `counts`. Throws InputError if it cannot be started or read.
void SampleBusyProgram(const Python& python, const std::string& workload,
                       bool pause, uint64_t samples, SampleCounts& counts);

/// The same for unpaused samples of `probe`'s Python program, by its judge. Its
/// leaves are cut to about the time of a sample. It takes 3 seconds.
void SampleProbedProgram(const Python& python, SampleCounts& counts);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_FRAMES_BUSY_PROGRAM_H_
