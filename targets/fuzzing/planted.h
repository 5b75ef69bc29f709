// Shows that stored inputs catch a planted bug.
#ifndef TARGETS_FUZZING_PLANTED_H_
#define TARGETS_FUZZING_PLANTED_H_

#include <string>
#include <vector>

#include "targets/engine/subject.h"

namespace plumbline::targets {

/// Passes if one of the files gives a check's finding or, where the bug needs
/// one, a sanitizer's report. Any other death is no catch.
Verdict CheckSeedsCatch(const PlantedBug& bug, const Target& target,
                        const std::vector<std::string>& seeds);

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_PLANTED_H_
