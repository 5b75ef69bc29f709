#include "decoders/pprof/merged_header.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

// One binary, wherever it was loaded. pprof has the same key.
struct MappingKey {
  explicit MappingKey(const Mapping& mapping)
      : pages(Size(mapping) / kPage + (Size(mapping) % kPage != 0 ? 1 : 0)),
        offset(mapping.offset),
        build_id(mapping.build_id),
        file(mapping.build_id == 0 ? mapping.file : 0) {}

  static uint64_t Size(const Mapping& mapping) {
    return mapping.limit - mapping.start;
  }

  static constexpr uint64_t kPage = 4096;
  uint64_t pages;
  uint64_t offset;
  StringIndex build_id;
  StringIndex file;
};

}  // namespace

std::optional<Error> MergedHeader::Add(const Profile& profile) {
  if (auto error = AddTypes(profile)) return error;
  fields_.period = std::max(fields_.period, profile.period);
  duration_.Add(profile.duration_nanos);
  if (profile.time_nanos != 0 &&
      (fields_.time_nanos == 0 || profile.time_nanos < fields_.time_nanos)) {
    fields_.time_nanos = profile.time_nanos;
  }
  fields_.default_sample_type =
      strings_.Preferred(fields_.default_sample_type,
                         strings_.Import(profile.default_sample_type));
  fields_.doc_url =
      strings_.Preferred(fields_.doc_url, strings_.Import(profile.doc_url));
  AddFrameFilters(profile);
  for (const StringIndex index : profile.comments) {
    const StringIndex comment = strings_.Import(index);
    if (comments_.Intern({&comment, 1}) == fields_.comments.size()) {
      fields_.comments.push_back(comment);
    }
  }

  // Mappings that no sample uses are kept too. Otherwise the lowest start, and
  // so every address, would depend on how the inputs were grouped.
  imported_.clear();
  for (const Mapping& mapping : profile.mappings) {
    imported_.push_back(AddMapping(mapping));
  }
  if (!imported_.empty()) AddMainMapping(imported_.front());
  return std::nullopt;
}

std::string MergedHeader::Name(std::span<const ValueType> types) const {
  constexpr size_t kLongEnough = 200;
  std::string names;
  for (const ValueType type : types) {
    if (names.size() > kLongEnough) return names + ", ...";
    names += Concat({names.empty() ? "" : ", ", strings_[type.type], "/",
                     strings_[type.unit]});
  }
  return names;
}

ValueType MergedHeader::Import(ValueType type) {
  return {strings_.Import(type.type), strings_.Import(type.unit)};
}

std::optional<Error> MergedHeader::AddTypes(const Profile& profile) {
  std::vector<ValueType> sample_types = profile.sample_types;
  for (ValueType& type : sample_types) type = Import(type);
  const ValueType period_type = Import(profile.period_type);
  const auto refuse = [&](const char* what, std::span<const ValueType> added,
                          std::span<const ValueType> earlier) {
    return FileError(ErrorKind::kIncompatible,
                     Concat({"incompatible ", what, ": [", Name(added),
                             "] cannot be merged with [", Name(earlier), "]"}));
  };
  if (empty_) {
    empty_ = false;
    fields_.sample_types = std::move(sample_types);
    fields_.period_type = period_type;
    fields_.period = profile.period;
  } else if (sample_types != fields_.sample_types) {
    return refuse("sample types", sample_types, fields_.sample_types);
  } else if (period_type != fields_.period_type) {
    return refuse("period types", {&period_type, 1}, {&fields_.period_type, 1});
  }
  return std::nullopt;
}

// keep_frames lists exceptions to drop_frames, so both come from one input.
void MergedHeader::AddFrameFilters(const Profile& profile) {
  const StringIndex drop = strings_.Import(profile.drop_frames);
  const StringIndex keep = strings_.Import(profile.keep_frames);
  if (drop == fields_.drop_frames) {
    fields_.keep_frames = strings_.Preferred(fields_.keep_frames, keep);
  } else if (drop == strings_.Preferred(fields_.drop_frames, drop)) {
    fields_.drop_frames = drop;
    fields_.keep_frames = keep;
  }
}

Index MergedHeader::AddMapping(const Mapping& source) {
  Mapping mapping = source;
  mapping.file = strings_.Import(source.file);
  mapping.build_id = strings_.Import(source.build_id);
  const MappingKey key(mapping);
  const Index index = mapping_keys_.Intern(
      std::array<uint64_t, 4>{key.pages, key.offset, key.build_id, key.file});
  if (index == fields_.mappings.size()) fields_.mappings.push_back(mapping);

  Mapping& merged = fields_.mappings[index];
  const uint64_t size =
      std::max(MappingKey::Size(merged), MappingKey::Size(mapping));
  merged.start = std::min(merged.start, mapping.start);
  merged.limit = merged.start + size;
  merged.file = strings_.Preferred(merged.file, mapping.file);
  merged.has_functions &= mapping.has_functions;
  merged.has_filenames &= mapping.has_filenames;
  merged.has_line_numbers &= mapping.has_line_numbers;
  merged.has_inline_frames &= mapping.has_inline_frames;
  return index;
}

// pprof takes the first mapping for the main binary. Where the inputs disagree,
// the least key wins.
void MergedHeader::AddMainMapping(Index candidate) {
  const auto rank = [&](Index index) {
    const MappingKey key(fields_.mappings[index]);
    return std::tuple(strings_[key.build_id], strings_[key.file], key.offset,
                      key.pages);
  };
  if (rank(candidate) < rank(main_mapping_)) main_mapping_ = candidate;
}

}  // namespace plumbline::pprof
