#ifndef HARNESS_CONFORM_SHRINK_H_
#define HARNESS_CONFORM_SHRINK_H_

#include <functional>

#include "targets/linetable/request.h"

namespace plumbline::harness {

/// A smaller request that still fails: one offset, fewer entries, first line 1.
/// It stops trying at `deadline`.
targets::linetable::Request Shrink(
    targets::linetable::Request request,
    const std::function<bool(const targets::linetable::Request&)>& fails,
    double deadline);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_SHRINK_H_
