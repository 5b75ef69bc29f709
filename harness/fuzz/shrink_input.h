#ifndef HARNESS_FUZZ_SHRINK_INPUT_H_
#define HARNESS_FUZZ_SHRINK_INPUT_H_

#include <functional>
#include <string>

#include "targets/engine/subject.h"

namespace plumbline::harness {

/// The simplest bytes for that target that still fail, of those tried within
/// `seconds`. Never empty, as AFL++'s driver would pass that over.
std::string ShrinkInput(const targets::Target& target, const std::string& input,
                        const std::function<bool(const std::string&)>& fails,
                        double seconds);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_SHRINK_INPUT_H_
