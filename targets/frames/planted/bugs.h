// Walkers that have the faults of real profilers.
#ifndef TARGETS_FRAMES_PLANTED_BUGS_H_
#define TARGETS_FRAMES_PLANTED_BUGS_H_

#include <memory>
#include <span>

#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

struct Bug {
  const char* name;
  const char* description;
  std::shared_ptr<const Implementation> implementation;
  const char* target = "frames_heap";
};

std::span<const Bug> Bugs();

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_PLANTED_BUGS_H_
