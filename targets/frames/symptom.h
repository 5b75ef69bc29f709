// Compares another walker's stacks with the true ones. A finding's cause says
// what is wrong, in words that are the same for any input.
#ifndef TARGETS_FRAMES_SYMPTOM_H_
#define TARGETS_FRAMES_SYMPTOM_H_

#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Walkers differ on the order of threads, and on whether to list one that runs
/// no Python.
model::Stacks Plain(model::Stacks stacks);

/// Takes away a line for which the truth has none.
void ForgiveLines(const model::Stacks& truth, model::Stacks& found);

Verdict CheckSame(const model::Stacks& found, const model::Stacks& truth);

/// Up to the damage, the frames are known. Past it, the stack is not whole.
Verdict CheckDamaged(const model::Stacks& found, const model::Stacks& truth);

/// Of a mixed stack, whose native frames start with "native ".
std::string MergeSymptom(const std::vector<std::string>& got,
                         const std::vector<std::string>& wanted,
                         const model::Stack& python, const model::Stack& truth);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_SYMPTOM_H_
