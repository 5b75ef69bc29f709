// Visits each place where a profile refers to one of its tables. The profile
// may be const, or the visitor may renumber what it is given.
#ifndef DECODERS_PPROF_REFERENCES_H_
#define DECODERS_PPROF_REFERENCES_H_

#include <optional>
#include <vector>

#include "plumbline/pprof.h"

namespace plumbline::pprof {

inline constexpr auto kForEachString = [](auto& profile, auto visit) {
  const auto visit_all = [&](auto&... indexes) { (visit(indexes), ...); };
  visit_all(profile.period_type.type, profile.period_type.unit,
            profile.drop_frames, profile.keep_frames,
            profile.default_sample_type, profile.doc_url);
  for (auto& comment : profile.comments) visit(comment);
  for (auto& type : profile.sample_types) visit_all(type.type, type.unit);
  for (auto& each : profile.mappings) visit_all(each.file, each.build_id);
  for (auto& function : profile.functions) {
    visit_all(function.name, function.system_name, function.file);
  }
  for (auto& sample : profile.samples) {
    for (auto& each : sample.labels) visit_all(each.key, each.text, each.unit);
  }
};

inline constexpr auto kForEachMapping = [](auto& profile, auto visit) {
  for (auto& location : profile.locations) {
    if (location.mapping) visit(*location.mapping);
  }
};

inline constexpr auto kForEachFunction = [](auto& profile, auto visit) {
  for (auto& location : profile.locations) {
    for (auto& line : location.lines) visit(line.function);
  }
};

inline constexpr auto kForEachLocation = [](auto& profile, auto visit) {
  for (auto& sample : profile.samples) {
    for (auto& location : sample.locations) visit(location);
  }
};

/// Refuses a profile that Read() could not have given.
[[nodiscard]] std::optional<Error> CheckConsistent(const Profile& profile);

/// Sorts by key, numbers before texts. As in pprof, the order of one key's
/// numbers, and of its texts, is part of the sample.
void SortLabels(std::vector<Label>& labels);

/// Drops the Locations, Functions and strings that nothing refers to, and sorts
/// every table by content. No table may hold the same thing twice. The
/// main mapping comes first.
void Canonicalize(Profile& profile, Index main_mapping);

}  // namespace plumbline::pprof

#endif  // DECODERS_PPROF_REFERENCES_H_
