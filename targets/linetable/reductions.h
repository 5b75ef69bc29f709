#ifndef TARGETS_LINETABLE_REDUCTIONS_H_
#define TARGETS_LINETABLE_REDUCTIONS_H_

#include <functional>
#include <vector>

#include "targets/engine/subject.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

/// Toward one offset, fewer entries, and first line 1. `uniform` says that all
/// entries are alike. The request must outlive the result.
std::vector<Reduction> ReductionsOf(
    const Request& request, bool uniform,
    const std::function<CasePtr(const Request&)>& make_case);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_REDUCTIONS_H_
