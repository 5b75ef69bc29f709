// A line-table decoder's side of the adapter protocol.
#ifndef TARGETS_LINETABLE_ADAPTER_H_
#define TARGETS_LINETABLE_ADAPTER_H_

#include "targets/engine/serve.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

Server TableServer(Implementation implementation);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_ADAPTER_H_
