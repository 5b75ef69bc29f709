// A scenario as a program that needs nothing of ours. A fault is reported only
// once this very program has shown it.
#ifndef HARNESS_PROBE_REPRODUCER_H_
#define HARNESS_PROBE_REPRODUCER_H_

#include <string>

#include "harness/probe/profiler.h"
#include "harness/subjects/frames/parked_program.h"

namespace plumbline::harness {

struct Reproduction {
  std::string program;   ///< The text of repro.py.
  std::string commands;  ///< For a shell.
  Frames truth;          ///< What the program printed.
  Dump dump;
};

/// Throws InputError if the program does not park.
Reproduction Reproduce(const Scenario& scenario, const Python& python,
                       const Profiler& profiler);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_REPRODUCER_H_
