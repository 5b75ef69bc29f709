// A line table laid out entry by entry, as our decoder reads it.
#ifndef HARNESS_TOOLS_EXPLAIN_EXPLANATION_H_
#define HARNESS_TOOLS_EXPLAIN_EXPLANATION_H_

#include "targets/linetable/request.h"

namespace plumbline::harness {

/// Prints it, holding one entry at a time, and returns whether it is valid.
/// `request` has one offset to look up, or none.
bool ExplainTable(const targets::linetable::Request& request, bool json);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_EXPLAIN_EXPLANATION_H_
