// Stacks as text for people, and as JSON.
#ifndef TARGETS_FRAMES_STACKS_TEXT_H_
#define TARGETS_FRAMES_STACKS_TEXT_H_

#include <string>

#include "oracles/frames/stacks.h"
#include "support/json.h"

namespace plumbline::targets::frames {

/// Such as `f (a.py:3)`, safe for a terminal.
std::string Show(const oracle::frames::Place& place);
std::string Show(const oracle::frames::Stacks& stacks);

/// These have the shape of `plumbline stacks --json`.
Json PlaceToJson(const oracle::frames::Place& place);
Json StacksToJson(const oracle::frames::Stacks& stacks);

/// Gives what stands for a native frame of that function, if anything does.
using NativeReader = std::optional<oracle::frames::Place> (*)(std::string_view);
oracle::frames::Stacks StacksFromJson(const JsonView& json,
                                      NativeReader native = nullptr);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_STACKS_TEXT_H_
