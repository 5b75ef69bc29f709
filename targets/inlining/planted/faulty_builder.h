// A builder that caches Locations by first PC, as Go's does, and that is right
// until it is given one of the faults that Go's has had.
#ifndef TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_
#define TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_

#include <span>

#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

enum class Fault : uint8_t {
  kNone,
  kCachedMarkSplits,
  kRecursionDuplicated,
  kCutGroupCached,
  kGenericsByShortName,
  kWrapperRecursionMerged,
  kSelfInliningSplit,
  kFunctionKeyedByName,
  kUnexpandedLeaf,
};

struct KnownFault {
  Fault fault;
  const char* id;
  const char* summary;
};
std::span<const KnownFault> KnownFaults();

/// For valid programs only: it refuses nothing.
Implementation FaultyBuilder(Fault fault);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_
