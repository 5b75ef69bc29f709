// Stacks and profiles as JSON, as regression files hold them.
#ifndef TARGETS_INLINING_STACKS_JSON_H_
#define TARGETS_INLINING_STACKS_JSON_H_

#include "support/json.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// Reads "symbols" and "samples", from the top level or from under "input".
Input ReadInput(const JsonView& file);
/// Whether they are under "input".
bool IsUnderInput(const JsonView& file);
/// Reads one item of "symbols".
void AddSymbol(const JsonView& item, Symbols& symbols);
Json ToJson(const Input& input);

/// Reads "locations", "samples" and "refused". Start lines are not stored.
Profile ReadProfile(const JsonView& view);
/// Locations in order of address, and samples in order of their Locations.
Json ToJson(const Profile& profile);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_STACKS_JSON_H_
