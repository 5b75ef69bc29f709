// The merge, as docs/merge.md states it.
#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "oracles/pprof/model.h"
#include "oracles/pprof/reconcile.h"

namespace plumbline::oracle::pprof {
namespace {

// Adds `item` to a sorted list unless it is there.
template <typename T>
void Insert(std::vector<T>& sorted, const T& item) {
  sorted.reserve(16);  // Under a sanitizer, growing is slow.
  const auto place = std::lower_bound(sorted.begin(), sorted.end(), item);
  if (place == sorted.end() || *place != item) sorted.insert(place, item);
}

std::string LeastNonEmpty(const std::string& a, const std::string& b) {
  return a.empty() || b.empty() ? a + b : std::min(a, b);
}

bool Fits(__int128_t sum) { return sum >= INT64_MIN && sum <= INT64_MAX; }

auto Binary(const Mapping& mapping) {
  const __uint128_t size = mapping.limit - mapping.start;
  return std::tuple(
      std::string_view(mapping.build_id),
      mapping.build_id.empty() ? std::string_view(mapping.file) : "",
      mapping.offset, static_cast<uint64_t>((size + 4095) / 4096));
}

size_t FindBinary(const std::vector<Mapping>& mappings, const Mapping& sought) {
  size_t i = 0;
  while (i < mappings.size() && Binary(mappings[i]) != Binary(sought)) ++i;
  return i;
}

// 0 for what looks like a program, 1 for a library, 2 for no name.
int Doubt(const std::string& file) {
  if (file.empty()) return 2;
  return file[0] == '[' || (file + ".").find(".so.") != std::string::npos ? 1
                                                                          : 0;
}

std::vector<Mapping> MergeMappings(const std::vector<Profile>& profiles,
                                   bool lenient) {
  std::vector<Mapping> joined;
  for (const Profile& profile : profiles) {
    for (const Mapping& mapping : profile.mappings) {
      const size_t found = FindBinary(joined, mapping);
      if (found == joined.size()) joined.push_back(mapping);
      Mapping& all = joined[found];
      const uint64_t size =
          std::max(all.limit - all.start, mapping.limit - mapping.start);
      all.start = std::min(all.start, mapping.start);
      all.limit = all.start + size;
      all.file = LeastNonEmpty(all.file, mapping.file);
      all.flags &= mapping.flags;
    }
  }
  const auto rank = [&](const Mapping& mapping) {
    return std::pair(lenient ? Doubt(mapping.file) : 0, Binary(mapping));
  };
  const Mapping* main = nullptr;
  for (const Profile& profile : profiles) {
    if (profile.mappings.empty()) continue;
    const Mapping& first = joined[FindBinary(joined, profile.mappings[0])];
    if (main == nullptr || rank(first) < rank(*main)) main = &first;
  }
  std::vector<Mapping> sorted;
  if (main == nullptr) return sorted;
  for (const Mapping& mapping : joined) {
    if (Binary(mapping) != Binary(*main)) Insert(sorted, mapping);
  }
  sorted.insert(sorted.begin(), *main);
  return sorted;
}

bool MergeHeaders(const std::vector<Profile>& profiles, Profile& merged) {
  merged.sample_types = profiles[0].sample_types;
  merged.period_type = profiles[0].period_type;
  merged.period = INT64_MIN;
  __int128_t duration = 0;
  std::vector<int64_t> times;
  for (const Profile& profile : profiles) {
    merged.period = std::max(merged.period, profile.period);
    duration += profile.duration_nanos;
    if (profile.time_nanos != 0) Insert(times, profile.time_nanos);
    merged.drop_frames = LeastNonEmpty(merged.drop_frames, profile.drop_frames);
    merged.default_sample_type =
        LeastNonEmpty(merged.default_sample_type, profile.default_sample_type);
    merged.doc_url = LeastNonEmpty(merged.doc_url, profile.doc_url);
    for (const std::string& each : profile.comments) {
      Insert(merged.comments, each);
    }
  }
  for (const Profile& profile : profiles) {
    if (profile.drop_frames != merged.drop_frames) continue;
    merged.keep_frames = LeastNonEmpty(merged.keep_frames, profile.keep_frames);
  }
  merged.time_nanos = times.empty() ? 0 : times[0];
  merged.duration_nanos = Capped(duration);
  return Fits(duration);
}

// Puts each label after those of a lesser or equal key and kind.
std::vector<Label> SortLabels(const std::vector<Label>& labels) {
  std::vector<Label> sorted;
  for (const Label& label : labels) {
    const auto later =
        std::find_if(sorted.begin(), sorted.end(), [&](const Label& other) {
          if (other.key != label.key) return other.key > label.key;
          return label.text.empty() && !other.text.empty();
        });
    sorted.insert(later, label);
  }
  return sorted;
}

void Relocate(Location& location, const Profile& from, const Profile& to) {
  if (location.mapping == 0) return;
  const Mapping& loaded = from.mappings[location.mapping - 1];
  const size_t position = FindBinary(to.mappings, loaded);
  location.mapping = position + 1;
  location.address += to.mappings[position].start - loaded.start;
}

size_t PositionOf(const std::vector<Location>& sorted, const Location& item) {
  return std::lower_bound(sorted.begin(), sorted.end(), item) - sorted.begin();
}

// With `scales`, it is lenient.
std::optional<Profile> Sum(std::vector<Profile>& profiles,
                           const Scales* scales) {
  const bool lenient = scales != nullptr;
  Profile merged;
  if (!MergeHeaders(profiles, merged) && !lenient) return std::nullopt;
  merged.mappings = MergeMappings(profiles, lenient);

  std::vector<Location> all;
  for (Profile& profile : profiles) {
    for (Location& location : profile.locations) {
      Relocate(location, profile, merged);
      Insert(all, location);
    }
  }
  std::vector<Sample> terms;  // Their Locations are positions in `all`.
  std::vector<size_t> origins;
  for (Profile& profile : profiles) {
    std::vector<size_t> positions;
    positions.reserve(profile.locations.size());
    for (const Location& location : profile.locations) {
      positions.push_back(PositionOf(all, location));
    }
    for (Sample& sample : profile.samples) {
      for (size_t& location : sample.locations) location = positions[location];
      sample.labels = SortLabels(sample.labels);
      terms.push_back(std::move(sample));
      origins.push_back(&profile - profiles.data());
    }
  }

  for (Sample total : terms) {
    for (size_t type = 0; type < total.values.size(); ++type) {
      __int128_t sum = 0;
      for (size_t i = 0; i < terms.size(); ++i) {
        const Sample& term = terms[i];
        if (term.locations == total.locations && term.labels == total.labels) {
          sum += __int128_t{term.values[type]} *
                 (lenient ? (*scales)[origins[i]][type] : 1);
        }
      }
      if (!Fits(sum)) return std::nullopt;
      total.values[type] = static_cast<int64_t>(sum);
    }
    if (std::any_of(total.values.begin(), total.values.end(),
                    std::identity())) {
      Insert(merged.samples, total);
    }
  }

  std::vector<size_t> used;
  for (const Sample& sample : merged.samples) {
    for (const size_t location : sample.locations) Insert(used, location);
  }
  for (const size_t location : used) {
    merged.locations.push_back(all[location]);
    for (const Line& line : all[location].lines) {
      Insert(merged.functions, line.function);
    }
  }
  for (Sample& sample : merged.samples) {
    for (size_t& location : sample.locations) {
      location = std::find(used.begin(), used.end(), location) - used.begin();
    }
  }
  return merged;
}

}  // namespace

bool Compatible(const Profile& a, const Profile& b) {
  return a.sample_types == b.sample_types && a.period_type == b.period_type;
}

std::optional<Profile> Merge(std::vector<Profile> profiles) {
  return Sum(profiles, nullptr);
}

std::optional<Profile> MergeLeniently(std::vector<Profile> profiles) {
  for (Profile& profile : profiles) {
    for (Sample& sample : profile.samples) {
      for (const Label& label : std::exchange(sample.labels, {})) {
        if (!label.text.empty()) {
          sample.labels.push_back({label.key, label.text});
        } else if (label.number != 0 || !label.unit.empty()) {
          sample.labels.push_back(label);
        }
      }
    }
  }
  const std::optional<Scales> scales = Reconcile(profiles);
  return scales ? Sum(profiles, &*scales) : std::nullopt;
}

}  // namespace plumbline::oracle::pprof
