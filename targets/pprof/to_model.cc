#include "targets/pprof/to_model.h"

namespace plumbline::targets::pprof {

namespace ours = ::plumbline::pprof;

model::Profile ToModel(const ours::Profile& profile) {
  const auto text = [&](ours::StringIndex index) -> const std::string& {
    return profile.strings.at(index);
  };
  model::Profile out = {
      .period_type = {text(profile.period_type.type),
                      text(profile.period_type.unit)},
      .period = profile.period,
      .time_nanos = profile.time_nanos,
      .duration_nanos = profile.duration_nanos,
      .drop_frames = text(profile.drop_frames),
      .keep_frames = text(profile.keep_frames),
      .default_sample_type = text(profile.default_sample_type),
      .doc_url = text(profile.doc_url)};
  for (const ours::StringIndex comment : profile.comments) {
    out.comments.push_back(text(comment));
  }
  for (const ours::ValueType type : profile.sample_types) {
    out.sample_types.push_back({text(type.type), text(type.unit)});
  }
  for (const ours::Mapping& in : profile.mappings) {
    out.mappings.push_back(
        {in.start, in.limit, in.offset, text(in.file), text(in.build_id),
         (in.has_functions ? 1U : 0U) | (in.has_filenames ? 2U : 0U) |
             (in.has_line_numbers ? 4U : 0U) |
             (in.has_inline_frames ? 8U : 0U)});
  }
  for (const ours::Function& in : profile.functions) {
    out.functions.push_back(
        {text(in.name), text(in.system_name), text(in.file), in.start_line});
  }
  for (const ours::Location& in : profile.locations) {
    out.locations.push_back(
        {in.mapping ? size_t{*in.mapping} + 1 : 0, in.address, in.is_folded});
    for (const ours::Line& line : in.lines) {
      out.locations.back().lines.push_back(
          {out.functions.at(line.function), line.line, line.column});
    }
  }
  for (const ours::Sample& in : profile.samples) {
    out.samples.push_back(
        {{in.locations.begin(), in.locations.end()}, {}, in.values});
    for (const ours::Label& label : in.labels) {
      out.samples.back().labels.push_back(
          {text(label.key), text(label.text), label.number, text(label.unit)});
    }
  }
  return out;
}

model::Fault ToModel(const ours::Error& error) {
  const bool encoding = error.kind <= ours::ErrorKind::kBadStringTable;
  return {encoding ? model::kUnreadable : Name(error.kind), Name(error.record),
          error.index};
}

}  // namespace plumbline::targets::pprof
