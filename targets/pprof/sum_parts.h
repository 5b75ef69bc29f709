// Compares sums by their meaning.
#ifndef TARGETS_PPROF_SUM_PARTS_H_
#define TARGETS_PPROF_SUM_PARTS_H_

#include <set>

#include "targets/pprof/check.h"

namespace plumbline::targets::pprof {

/// What a sum says, part by part, whatever its ids and order.
struct Parts {
  std::set<std::string> types;
  std::set<std::string> samples;
  std::set<std::string> starts;
};
Parts PartsOf(const model::Profile& profile);

// A finding's cause says what differs.
Verdict CompareSamples(const model::Profile& got, const model::Profile& wanted);
Verdict CompareHeaders(const model::Profile& got, const model::Profile& wanted);
Verdict CompareLoadAddresses(const model::Profile& got,
                             const model::Profile& wanted);

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_SUM_PARTS_H_
