#ifndef TARGETS_PPROF_NEAR_PAIRS_H_
#define TARGETS_PPROF_NEAR_PAIRS_H_

#include "targets/engine/subject.h"

namespace plumbline::targets::pprof {

/// Two ordinary profiles that differ in one field, for each field that a merge
/// heeds.
std::vector<CasePtr> NearPairs();

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_NEAR_PAIRS_H_
