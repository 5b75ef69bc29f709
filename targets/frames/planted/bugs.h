// Walkers that have the faults of real profilers.
#ifndef TARGETS_FRAMES_PLANTED_BUGS_H_
#define TARGETS_FRAMES_PLANTED_BUGS_H_

#include <memory>
#include <span>

#include "targets/engine/subject.h"
#include "targets/frames/ours.h"

namespace plumbline::targets::frames {

struct Bug {
  PlantedBug about;
  std::shared_ptr<const Implementation> walker;
  void (*spoil)(Parts&);  ///< What makes it differ from ours.
};

std::span<const Bug> Bugs();

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_PLANTED_BUGS_H_
