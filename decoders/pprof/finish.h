// The last steps in making a profile from symbols.
#ifndef DECODERS_PPROF_FINISH_H_
#define DECODERS_PPROF_FINISH_H_

#include "plumbline/pprof.h"

namespace plumbline::pprof {

/// Adds `text` without looking for it first: call Pool() at the end.
inline StringIndex AddString(Profile& profile, std::string text) {
  profile.strings.push_back(std::move(text));
  return static_cast<StringIndex>(profile.strings.size() - 1);
}

/// Keeps each Function and string that is in use once, in the order of first
/// use.
void Pool(Profile& profile);

/// Sets the `has_*` flags of the chosen mappings by what their Locations hold.
void SetFlags(Profile& profile, const std::vector<bool>& chosen);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_FINISH_H_
