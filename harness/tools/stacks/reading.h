// One pass over some stacks, kept as the memory that it read.
#ifndef HARNESS_TOOLS_STACKS_READING_H_
#define HARNESS_TOOLS_STACKS_READING_H_

#include <functional>

#include "plumbline/frames_snapshot.h"

namespace plumbline::harness {

/// A running interpreter, or a core's.
struct Interpreter {
  frames::Runtime runtime;
  frames::Layout layout;

  [[nodiscard]] frames::Walker NewWalker(
      const frames::Options& options = {}) const {
    return {layout, runtime.address, options};
  }
};

class StackReading {
 public:
  /// Calls one of a walker's walks.
  using Walk =
      std::function<const frames::Sample&(frames::Walker&, frames::Memory&)>;

  StackReading(const Interpreter& python, frames::Memory& memory,
               const Walk& walk, const frames::Limits& limits = {});

  /// Each range has one value.
  [[nodiscard]] const frames::Snapshot& memory() const { return memory_; }
  /// What that memory gives. It may be torn.
  [[nodiscard]] const frames::Sample& sample() const { return *sample_; }

 private:
  frames::Snapshot memory_;
  frames::Walker walker_;
  const frames::Sample* sample_;
};

/// The leaf may have run on.
bool SameStack(const frames::Thread& first, const frames::Thread& second);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_READING_H_
