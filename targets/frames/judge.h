// Compares a walker's stacks with the true ones. A finding's cause says what is
// wrong, in words that are the same for any input.
#ifndef TARGETS_FRAMES_JUDGE_H_
#define TARGETS_FRAMES_JUDGE_H_

#include "targets/engine/finding.h"
#include "targets/frames/ours.h"

namespace plumbline::targets::frames {

/// The same threads in any order, each with the same frames and fault.
Verdict CheckEqual(const model::Stacks& found, const model::Stacks& truth);

/// Where reads fail or memory is damaged: a stack may stop early, but then it
/// must say so. Past the damage it may have any frames, but is not whole.
Verdict CheckHonest(const model::Stacks& found, const model::Stacks& truth);

/// Where memory changes during a sample: each whole stack is one that existed.
Verdict CheckNoMixture(const model::Stacks& found, const model::Stacks& before,
                       const model::Stacks& after);

/// Empty, or with a surrogate. CPython allows it, but no compiler writes it.
bool IsOddName(std::string_view name);

/// Whether it says that a stack or a thread may be missing or wrong.
bool Refuses(const model::Stacks& found);

/// Between two instructions: it refuses, or is one of `truths`.
Verdict CheckStep(const model::Stacks& found,
                  const std::vector<model::Stacks>& truths);

/// Function names, leaf first, with a Python frame as `name (file:line)`.
/// Nothing stands for a mismatch.
using MixedStack = std::optional<std::vector<std::string>>;

/// Its cause where the Python frames are wrong, wherever they stand.
inline constexpr std::string_view kWrongPythonFrames = "wrong Python frames";
inline constexpr std::string_view kMisplacedPythonFrames =
    "Python frames misplaced";
Verdict CheckMixed(const MixedStack& found, const MixedStack& truth);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_JUDGE_H_
