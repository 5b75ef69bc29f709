// Finds the known faults that, put into a decoder of ours, make it give the
// answers that another decoder gave.
#ifndef TARGETS_LINETABLE_FIT_H_
#define TARGETS_LINETABLE_FIT_H_

#include <map>
#include <vector>

#include "targets/linetable/blame.h"

namespace plumbline::targets::linetable {

struct Sample {
  const Request* request;
  int32_t offset;
  Answer got;

  [[nodiscard]] Answer With(FaultSet faults) const {
    return FaultyLookup(faults, *request, request->table, offset);
  }
  [[nodiscard]] bool Fits(FaultSet faults) const {
    return Agree(With(faults), got);
  }
};

/// `declared` are among the result, unless the samples show otherwise.
FaultSet Fit(const std::vector<Sample>& samples, FaultSet declared);

/// For each of `faults`, another that would give nearly the same answers.
std::map<Fault, const KnownFault*> Lookalikes(
    const std::vector<Sample>& samples, FaultSet faults);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_FIT_H_
