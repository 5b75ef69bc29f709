// The decoder's side of the adapter protocol.
#ifndef TARGETS_LINETABLE_ADAPTER_H_
#define TARGETS_LINETABLE_ADAPTER_H_

#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

/// Answers requests on standard input until it ends. A request that breaks the
/// protocol gets `error` and a message on standard error, so that replies stay
/// in step; the result is then 2, and otherwise 0.
int ServeAdapter(const Implementation& implementation);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_ADAPTER_H_
