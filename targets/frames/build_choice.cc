#include "targets/frames/build_choice.h"

#include <algorithm>

#include "oracles/frames/process.h"
#include "plumbline/frames.h"
#include "support/text.h"

namespace plumbline::targets::frames {

std::span<const std::string> ModelBuilds() {
  namespace model = oracle::frames;
  static const auto builds = [] {
    std::array<std::string, model::kBuildCount> names;
    for (size_t i = 0; i < names.size(); ++i) {
      names[i] = ::plumbline::frames::BuildName(model::kPython[i],
                                                model::kFreeThreaded[i] != 0);
    }
    return names;
  }();
  return builds;
}

size_t ChooseBuild(oracle::Choices& choices,
                   std::span<const std::string> builds) {
  const std::string_view input = AsText(oracle::Choices(choices).Take());
  for (size_t i = 0; i < builds.size() && input.starts_with("build="); ++i) {
    const std::string prefix = "build=" + builds[i] + ";";
    if (!input.starts_with(prefix)) continue;
    choices.Take(prefix.size());
    return i;
  }
  // Stored inputs depend on this list: never add to it.
  const char* name = choices.OneOf(
      {"3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t", "3.15"});
  return std::find(builds.begin(), builds.end(), name) - builds.begin();
}

}  // namespace plumbline::targets::frames
