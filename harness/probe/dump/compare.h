// Lines a profiler's frames up with the true ones. Conventions are not faults:
// a qualified name, a longer or shorter path, any line where CPython has none,
// and any stand-in for a name that is empty or cannot be written in UTF-8.
#ifndef HARNESS_PROBE_DUMP_COMPARE_H_
#define HARNESS_PROBE_DUMP_COMPARE_H_

#include "harness/probe/dump/output.h"
#include "harness/probe/fault.h"

namespace plumbline::harness::dump {

struct Finding {
  Fault fault = Fault::kWrongLine;
  /// The true frame at fault; for an extra frame, the one that it comes above.
  size_t index = 0;
  std::optional<Place> truth;
  std::optional<Place> shown;
};

/// Compares with the thread that fits best, as profilers number threads in
/// different ways or not at all. park() and what it calls are left out on both
/// sides, so `truth` must have been through BelowPark.
std::vector<Finding> Compare(const Frames& truth,
                             const std::vector<Frames>& threads);

/// The root of a printed stack that no thread has. `truths` are of all the
/// threads that run Python. If names may be wrong, only their number can tell.
std::optional<Place> ExtraThread(const std::vector<Frames>& truths,
                                 const std::vector<Frames>& threads,
                                 bool names_are_right);

Frames BelowPark(const Frames& frames);

}  // namespace plumbline::harness::dump

#endif  // HARNESS_PROBE_DUMP_COMPARE_H_
