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

/// The shape of `plumbline stacks --json`.
Json StacksToJson(const oracle::frames::Stacks& stacks);
oracle::frames::Stacks StacksFromJson(const JsonView& json);

bool IsNative(const JsonView& frame);
oracle::frames::Place PlaceFromJson(const JsonView& frame);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_STACKS_TEXT_H_
