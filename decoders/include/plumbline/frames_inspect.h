// What a CPython process says of its threads and greenlets, beyond their
// stacks. As in a walk, the memory may be torn or hostile.
#ifndef PLUMBLINE_FRAMES_INSPECT_H_
#define PLUMBLINE_FRAMES_INSPECT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plumbline/frames.h"

namespace plumbline::frames {

/// Nothing if the lock cannot be read.
[[nodiscard]] std::optional<bool> HoldsGil(Memory& memory, const Layout& layout,
                                           uint64_t runtime,
                                           const Thread& thread);

/// By `Thread::thread_id`, the names that `threading` has in the interpreter of
/// `thread`.
[[nodiscard]] std::map<uint64_t, std::string> ThreadNames(Memory& memory,
                                                          const Layout& layout,
                                                          const Thread& thread);

/// For each evaluation frame, an address inside its part of the C stack. It
/// tells an unwinder which frames those are when they have no symbol.
[[nodiscard]] std::vector<uint64_t> EvaluationAddresses(Memory& memory,
                                                        const Layout& layout,
                                                        const Thread& thread);

struct Greenlets {
  std::map<uint64_t, uint64_t>
      leaves;                  ///< By `id(greenlet)`, for Walker::WalkParked.
  std::optional<Fault> fault;  ///< Set if some may be missing.
  bool collecting = false;     ///< The fault is that a collection is under way.
};

/// Those that have started and are not running, for greenlet 2 and later. It
/// reads the head of every object that the garbage collector tracks. Gives
/// nothing on a free-threaded build, whose collector keeps no lists.
[[nodiscard]] std::optional<Greenlets> FindGreenlets(Memory& memory,
                                                     const Layout& layout,
                                                     const Sample& sample);

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_INSPECT_H_
