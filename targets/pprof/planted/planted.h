#ifndef TARGETS_PPROF_PLANTED_PLANTED_H_
#define TARGETS_PPROF_PLANTED_PLANTED_H_

#include <span>

#include "targets/pprof/ours.h"

namespace plumbline::targets::pprof {

struct Planted {
  const char* name;
  const char* fault;
  const char* target;
  Steps steps;
};

std::span<const Planted> PlantedBugs();

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_PLANTED_PLANTED_H_
