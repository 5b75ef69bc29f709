// Gives a heap what our walker does not read but others do, as CPython has it.
#ifndef ORACLES_FRAMES_FURNISH_H_
#define ORACLES_FRAMES_FURNISH_H_

#include <set>
#include <string>

#include "oracles/frames/heap.h"
#include "oracles/frames/stacks.h"

namespace plumbline::oracle::frames {

/// What was seen in the heaps of one process.
struct Survey {
  int heaps = 0;
  std::map<uint64_t, uint64_t> native_ids;  ///< By thread id, from 3.11.
  bool subinterpreters = false;             ///< They may have no threads.
  std::set<std::string> subclassed;  ///< Names held in a subclass of str.
  /// On 3.11 and 3.12, where a walker may doubt the link of such a frame.
  bool leaf_not_started = false;
  /// A generator is before the instruction that makes it.
  bool impossible = false;
  std::vector<std::string> notes;  ///< What the stacks do not show.
};

/// Changes no stack, and mends no damage. With each use of `survey`, all code
/// has been freed and made again.
void Furnish(Heap& heap, size_t build, uint64_t runtime, Survey& survey);

/// The `co_qualname` that goes with a `co_name`, in a furnished heap.
[[nodiscard]] inline std::string Qualified(const std::string& name) {
  return name.starts_with('<') ? name : "Outer." + name;
}
[[nodiscard]] inline std::string Qualified(const Place& place) {
  return place.qualified.empty() ? Qualified(place.function) : place.qualified;
}

}  // namespace plumbline::oracle::frames

#endif  // ORACLES_FRAMES_FURNISH_H_
