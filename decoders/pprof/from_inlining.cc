#include <cstdint>
#include <map>
#include <string_view>

#include "decoders/pprof/finish.h"
#include "plumbline/inlining.h"
#include "plumbline/pprof.h"

namespace plumbline::pprof {

Profile FromInlining(const inlining::Profile& stacks) {
  Profile profile;
  std::map<std::string_view, StringIndex> strings = {{"", 0}};
  const auto intern = [&](std::string_view text) {
    const auto [entry, added] =
        strings.try_emplace(text, static_cast<StringIndex>(strings.size()));
    if (added) profile.strings.emplace_back(text);
    return entry->second;
  };
  profile.period_type = {intern("samples"), intern("count")};
  profile.period = 1;
  profile.sample_types.push_back(profile.period_type);

  for (const inlining::Function& function : stacks.functions) {
    const StringIndex name = intern(function.name);
    profile.functions.push_back(
        {name, name, intern(function.file), function.start_line});
  }

  const inlining::Location* previous = nullptr;
  for (const inlining::Location& source : stacks.locations) {
    // The Locations come sorted by mapping.
    if (previous == nullptr || previous->mapping != source.mapping) {
      profile.mappings.emplace_back();
    }
    previous = &source;
    Location& location = profile.locations.emplace_back();
    location.mapping = static_cast<Index>(profile.mappings.size() - 1);
    location.address = source.address;
    for (const inlining::Line& line : source.lines) {
      location.lines.push_back({static_cast<Index>(line.function), line.line});
    }
  }

  for (const inlining::Sample& source : stacks.samples) {
    Sample& sample = profile.samples.emplace_back();
    for (const size_t location : source.locations) {
      sample.locations.push_back(static_cast<Index>(location));
    }
    sample.values.push_back(static_cast<int64_t>(source.count));
  }
  SetFlags(profile, std::vector<bool>(profile.mappings.size(), true));
  return profile;
}

}  // namespace plumbline::pprof
