// A builder that caches Locations by first PC, as Go's does, and that is right
// until it is given one of the faults that Go's has had.
#ifndef TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_
#define TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_

#include "targets/engine/subject.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

enum Fault : FaultSet {
  kCachedMarkSplits = 1U << 0,
  kRecursionDuplicated = 1U << 1,
  kCutGroupCached = 1U << 2,
  kGenericsByShortName = 1U << 3,
  kWrapperRecursionMerged = 1U << 4,
  kSelfInliningSplit = 1U << 5,
  kFunctionKeyedByName = 1U << 6,
  kUnexpandedLeaf = 1U << 7,
};

const std::vector<PlantedBug>& PlantedBugs();

/// For valid programs only: it refuses nothing.
Implementation FaultyBuilder(FaultSet faults);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_
