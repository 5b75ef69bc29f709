// Stacks and profiles as JSON: what `compress` reads and prints, and what
// regression files hold.
#ifndef TARGETS_INLINING_STACKS_JSON_H_
#define TARGETS_INLINING_STACKS_JSON_H_

#include "plumbline/inlining.h"
#include "support/json.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// Reads "symbols" and "samples", from the top level or from under "input".
Input ReadInput(const JsonView& file);
Json ToJson(const Input& input);

/// Reads "locations", "samples" and "refused". Start lines are not stored.
Profile ReadProfile(const JsonView& view);
/// Locations in order of address, and samples in order of their Locations.
Json ToJson(const Profile& profile);
/// The same shape, in time and memory that follow the profile's size.
Json ToJson(const plumbline::inlining::Profile& profile);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_STACKS_JSON_H_
