#ifndef TARGETS_LINETABLE_MISTAKES_H_
#define TARGETS_LINETABLE_MISTAKES_H_

#include <string_view>
#include <vector>

#include "targets/linetable/diagnosis.h"

namespace plumbline::targets::linetable {

/// A reply's wrong answers, by cause, each with what a maintainer needs to see.
std::vector<Mistake> FindMistakes(const FaultModel& faults,
                                  const TableQuestion& question,
                                  std::string_view reply);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_MISTAKES_H_
