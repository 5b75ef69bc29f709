// Folded (or collapsed) stacks: a line for each stack, "root;...;leaf COUNT".
#ifndef HARNESS_PROBE_FOLDED_STACKS_H_
#define HARNESS_PROBE_FOLDED_STACKS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "harness/probe/driver.h"

namespace plumbline::harness {

/// `function (file:line)` or `file:function:line`.
std::optional<Place> ParsePlace(std::string_view text);

/// Each distinct stack that has a frame. Parts that are no frames, such as a
/// thread's label, are passed over. Throws InputError past a limit on frames.
std::vector<Frames> ParseFoldedStacks(std::string_view text);

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_FOLDED_STACKS_H_
