#ifndef TARGETS_FUZZING_AFL_WARM_UP_H_
#define TARGETS_FUZZING_AFL_WARM_UP_H_

#include "support/text.h"

namespace plumbline::targets {

/// AFL++'s driver runs this input before it starts forking. A finding on it
/// would stop the engine from starting at all, so fuzzers pass it over before
/// they do anything else. That also makes it the harness's control input.
inline constexpr std::string_view kAflWarmUp = "##SI";

inline bool IsAflWarmUp(ByteView input) { return AsText(input) == kAflWarmUp; }

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_AFL_WARM_UP_H_
