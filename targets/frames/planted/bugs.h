// Walkers that have the faults of real profilers.
#ifndef TARGETS_FRAMES_PLANTED_BUGS_H_
#define TARGETS_FRAMES_PLANTED_BUGS_H_

#include "targets/engine/subject.h"
#include "targets/frames/ours.h"

namespace plumbline::targets::frames {

const std::vector<PlantedBug>& PlantedBugs();

/// Ours, with those bugs.
Ours WalkerWith(const Planting& planted);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_PLANTED_BUGS_H_
