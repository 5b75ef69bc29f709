#include "decoders/pprof/merged_header.h"

#include <algorithm>
#include <array>
#include <tuple>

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

bool IsLibrary(std::string_view file) noexcept {
  return file.starts_with('[') || file.ends_with(".so") ||
         file.find(".so.") != std::string_view::npos;
}

// pprof applies a sum's filter to all its stacks, whichever input they are
// from.
std::optional<Error> MergedHeader::CheckFilter(const Profile& profile) const {
  const std::string_view drop = profile.strings[profile.drop_frames];
  const std::string_view keep = profile.strings[profile.keep_frames];
  const std::string_view old_drop = strings_[fields_.drop_frames];
  const std::string_view old_keep = strings_[fields_.keep_frames];
  if (empty_ || (drop == old_drop && (drop.empty() || keep == old_keep)))
    return std::nullopt;
  const bool same_drop = drop == old_drop;
  constexpr size_t kShown = 100;
  return FileError(
      ErrorKind::kIncompatible,
      Concat({"incompatible ", same_drop ? "keep" : "drop", "_frames: [",
              (same_drop ? keep : drop).substr(0, kShown),
              "] cannot be merged with [",
              (same_drop ? old_keep : old_drop).substr(0, kShown), "]"}));
}

void MergedHeader::Add(const Profile& profile) {
  empty_ = false;
  duration_ += profile.duration_nanos;
  if (profile.time_nanos != 0 &&
      (fields_.time_nanos == 0 || profile.time_nanos < fields_.time_nanos)) {
    fields_.time_nanos = profile.time_nanos;
  }

  fields_.doc_url =
      strings_.Preferred(fields_.doc_url, strings_.Import(profile.doc_url));
  fields_.drop_frames = strings_.Import(profile.drop_frames);
  fields_.keep_frames = strings_.Preferred(
      fields_.keep_frames, strings_.Import(profile.keep_frames));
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
  if (!imported_.empty()) first_mappings_.insert(imported_.front());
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
// the likeliest wins, and then the least key.
Index MergedHeader::MainMapping() const {
  const auto rank = [&](Index index) {
    const Mapping& mapping = fields_.mappings[index];
    const std::string_view file =
        rules_ == Rules::kLenient ? strings_[mapping.file] : "";

    const MappingKey key(mapping);
    return std::tuple(file.empty(), IsLibrary(file), strings_[key.build_id],
                      strings_[key.file], key.offset, key.pages);
  };
  const auto main =
      std::min_element(first_mappings_.begin(), first_mappings_.end(),
                       [&](Index a, Index b) { return rank(a) < rank(b); });
  return main == first_mappings_.end() ? 0 : *main;
}

}  // namespace plumbline::pprof
