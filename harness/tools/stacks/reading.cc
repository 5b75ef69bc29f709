#include "harness/tools/stacks/reading.h"

#include <algorithm>

namespace plumbline::harness {

StackReading::StackReading(const Interpreter& python, frames::Memory& memory,
                           const Walk& walk, const frames::Limits& limits)
    : walker_(python.NewWalker({.confirm = false, .limits = limits})) {
  frames::Recorder recorder(memory, python.runtime);
  sample_ = &walk(walker_, recorder);
  memory_ = std::move(recorder).Finish();
  bool moved = false;
  for (auto& [range, values] : memory_.reads) {
    moved |= values.size() > 1;
    values.resize(1);
  }
  if (!moved) return;
  frames::Replay replay(memory_);
  walker_ = python.NewWalker({.confirm = false, .limits = limits});
  sample_ = &walk(walker_, replay);
}

bool SameStack(const frames::Thread& first, const frames::Thread& second) {
  const auto same = [&](const frames::Frame& a, const frames::Frame& b) {
    return a.function == b.function && a.file == b.file &&
           a.evaluation == b.evaluation &&
           (a.line == b.line || &a == first.frames.data());
  };
  return first.fault == second.fault && first.root == second.root &&
         first.evaluations == second.evaluations &&
         std::equal(first.frames.begin(), first.frames.end(),
                    second.frames.begin(), second.frames.end(), same);
}

}  // namespace plumbline::harness
