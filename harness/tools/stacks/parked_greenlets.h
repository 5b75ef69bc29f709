// Reads the stacks of greenlets that may wake at any time. Each is kept from
// the first look that finds it parked and still.
#ifndef HARNESS_TOOLS_STACKS_PARKED_GREENLETS_H_
#define HARNESS_TOOLS_STACKS_PARKED_GREENLETS_H_

#include <set>

#include "harness/tools/stacks/details.h"
#include "harness/tools/stacks/reading.h"

namespace plumbline::harness {

class ParkedGreenlets {
 public:
  struct Batch {
    StackReading reading;
    GreenletLeaves leaves;
  };

  ParkedGreenlets(const Interpreter& python, frames::Memory& memory,
                  std::set<uint64_t> greenlets)
      : python_(python), memory_(memory), unread_(std::move(greenlets)) {}

  /// Returns whether none that is parked is left unread.
  bool Look(bool keep_faults = false);

  /// Without those that `running` shows to have woken since.
  std::vector<Batch> Finish(const frames::Sample& running) &&;

 private:
  [[nodiscard]] GreenletLeaves LeavesNow() const;

  const Interpreter& python_;
  frames::Memory& memory_;
  std::set<uint64_t> unread_;
  std::vector<Batch> batches_;
  std::map<uint64_t, uint64_t> roots_;  // By greenlet.
};

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_PARKED_GREENLETS_H_
