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
/// The same from text, of which it holds one symbol or sample at a time as
/// JSON.
Input ParseInput(std::string_view text, std::string_view source);
Json ToJson(const Input& input);

/// Reads "locations", "samples" and "refused". Start lines are not stored.
Profile ReadProfile(const JsonView& view);
/// Locations in order of address, and samples in order of their Locations.
Json ToJson(const Profile& profile);
/// Prints the same shape, a Location or a sample at a time.
void PrintAsJson(const plumbline::inlining::Profile& profile);

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_STACKS_JSON_H_
