// Brings profiles of unlike types to the same ones, as docs/merge.md states it.
#ifndef ORACLES_PPROF_RECONCILE_H_
#define ORACLES_PPROF_RECONCILE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "oracles/pprof/model.h"

namespace plumbline::oracle::pprof {

/// For each profile, what to multiply each of a sample's values by. The product
/// may not fit where their sum does.
using Scales = std::vector<std::vector<int64_t>>;

/// Gives nothing if they cannot be merged.
std::optional<Scales> Reconcile(std::vector<Profile>& profiles);

int64_t Capped(__int128_t number);

}  // namespace plumbline::oracle::pprof

#endif  // ORACLES_PPROF_RECONCILE_H_
