// Which build of CPython a fuzzer's input is about.
#ifndef TARGETS_FRAMES_BUILD_CHOICE_H_
#define TARGETS_FRAMES_BUILD_CHOICE_H_

#include <span>
#include <string>

#include "oracles/choices.h"

namespace plumbline::targets::frames {

/// The model's builds, by column: "3.12", "3.14t".
std::span<const std::string> ModelBuilds();

/// An index into `builds`. An input may start by naming its build, as in
/// "build=3.16;". Otherwise its first byte picks one of eight fixed builds, so
/// that a new build changes the meaning of no stored input.
size_t ChooseBuild(oracle::Choices& choices,
                   std::span<const std::string> builds = ModelBuilds());

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_BUILD_CHOICE_H_
