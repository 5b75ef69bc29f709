// The one shrinker: delta debugging over a case's reductions.
#ifndef TARGETS_ENGINE_SHRINK_H_
#define TARGETS_ENGINE_SHRINK_H_

#include <functional>

#include "targets/engine/subject.h"

namespace plumbline::targets {

/// The simplest case that still `fails`, of those tried within `seconds`.
CasePtr Shrink(CasePtr input, const std::function<bool(const CasePtr&)>& fails,
               double seconds);

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_SHRINK_H_
