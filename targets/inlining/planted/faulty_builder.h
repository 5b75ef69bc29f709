// A builder that caches Locations by first PC, as Go's does, and that is right
// until it is given one of the faults that Go's has had.
#ifndef TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_
#define TARGETS_INLINING_PLANTED_FAULTY_BUILDER_H_

#include <span>

#include "targets/engine/fault_bits.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// Bits, so that one value can have several.
enum class Fault : uint32_t {
  kNone = 0,
  kCachedMarkSplits = 1U << 0,
  kRecursionDuplicated = 1U << 1,
  kCutGroupCached = 1U << 2,
  kGenericsByShortName = 1U << 3,
  kWrapperRecursionMerged = 1U << 4,
  kSelfInliningSplit = 1U << 5,
  kFunctionKeyedByName = 1U << 6,
  kUnexpandedLeaf = 1U << 7,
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
