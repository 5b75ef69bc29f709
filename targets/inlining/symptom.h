#ifndef TARGETS_INLINING_SYMPTOM_H_
#define TARGETS_INLINING_SYMPTOM_H_

#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// What is wrong with `got`, in a few words that are the same for any input.
std::string Symptom(const Profile& got, const Profile& wanted,
                    const Symbols& symbols);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_SYMPTOM_H_
