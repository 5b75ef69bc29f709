// What a CPython process says of its threads and greenlets, beyond their
// stacks. As in a walk, the memory may be torn or hostile.
#ifndef PLUMBLINE_FRAMES_INSPECT_H_
#define PLUMBLINE_FRAMES_INSPECT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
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

/// The address of every greenlet that lives throughout a scan of `heap`. The
/// process may run meanwhile.
[[nodiscard]] std::optional<std::set<uint64_t>> FindGreenlets(
    Memory& memory, const Layout& layout, const Sample& sample,
    std::span<const Region> heap, std::string& why_not);

/// Of those that have started and are not running, each one's leaf, for
/// Walker::WalkParked.
[[nodiscard]] std::map<uint64_t, uint64_t> ParkedLeaves(
    Memory& memory, const Layout& layout, const std::set<uint64_t>& greenlets);

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_INSPECT_H_
