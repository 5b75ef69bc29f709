// What a capture knows that a replay of its reads does not. It travels as the
// snapshot's annex, in JSON.
#ifndef HARNESS_TOOLS_STACKS_DETAILS_H_
#define HARNESS_TOOLS_STACKS_DETAILS_H_

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plumbline/frames_core.h"
#include "support/json.h"

namespace plumbline::harness {

struct NativeFrame {
  std::string function;  ///< Empty if it has no symbol.
  std::string file;
  int64_t line = 0;
  std::string module;
  uint64_t address = 0;
  bool inlined = false;  ///< Into the next frame.
};

struct NativeStack {
  std::vector<NativeFrame> frames;  ///< Leaf first.
  std::string problem;              ///< Why they may end early.
};

struct ThreadDetails {
  std::optional<int32_t> native_id;
  std::optional<std::string> name;
  std::optional<bool> holds_gil;
  std::optional<NativeStack> native;
  bool changed = false;  ///< It never held still, so its frames are in doubt.
  /// It has ended. Or a fork left it behind, and a new thread has its id.
  bool gone = false;
};

/// Parked greenlets' leaves, by their ids.
using GreenletLeaves = std::map<uint64_t, uint64_t>;

const frames::Sample& WalkParked(frames::Walker& walker, frames::Memory& memory,
                                 const GreenletLeaves& leaves);

struct Details {
  std::map<uint64_t, ThreadDetails> threads;  ///< By `Thread::state`.
  /// In batches, which were read one after another, each by a new walker.
  std::optional<std::vector<GreenletLeaves>> greenlets;
  std::string greenlets_problem;  ///< Why some may be missing.

  /// One that says nothing, if the thread has none.
  [[nodiscard]] const ThreadDetails& Of(const frames::Thread& thread) const;
};

/// Sets each thread's `native_id`, `name` and `gone`.
void Identify(frames::Memory& memory, const frames::Layout& layout,
              std::span<const frames::Thread> threads,
              std::span<const frames::KernelThread> kernel, Details& details);

Json ToJson(const NativeFrame& frame);
std::string ToAnnex(const Details& details);
/// Throws an InputError that starts with `source`.
Details FromAnnex(const std::string& annex, const std::string& source);

std::string FaultText(const frames::Fault& fault);

struct Interleaving {
  std::vector<frames::MergedFrame> frames;
  std::string why_not;    ///< Set in place of those.
  std::string shortfall;  ///< Why native frames may be missing from their end.
};
Interleaving Interleave(const NativeStack& native,
                        const frames::Thread& thread);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_DETAILS_H_
