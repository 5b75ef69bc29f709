#include "targets/pprof/ours.h"

#include <algorithm>
#include <utility>

#include "support/format.h"

namespace plumbline::targets::pprof {
namespace {

// Throws std::out_of_range if an index is.
model::Profile ToModel(const ours::Profile& profile) {
  const auto text = [&](ours::StringIndex index) -> const std::string& {
    return profile.strings.at(index);
  };
  model::Profile out = {
      .comments = Map(profile.comments, text),
      .period_type = {text(profile.period_type.type),
                      text(profile.period_type.unit)},
      .period = profile.period,
      .time_nanos = profile.time_nanos,
      .duration_nanos = profile.duration_nanos,
      .drop_frames = text(profile.drop_frames),
      .keep_frames = text(profile.keep_frames),
      .default_sample_type = text(profile.default_sample_type),
      .doc_url = text(profile.doc_url)};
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

// The model does not tell one fault in the encoding from another.
model::Fault ToModel(const ours::Error& error) {
  const bool encoding = error.kind <= ours::ErrorKind::kBadStringTable;
  return {encoding ? model::kUnreadable : Name(error.kind), Name(error.record),
          error.index};
}

bool IsKind(const std::optional<ours::Error>& error, ours::ErrorKind kind) {
  return error && error->kind == kind;
}

Verdict CheckFaults(std::string_view file, const ours::Limits& limits,
                    const std::optional<ours::Error>& error,
                    std::vector<model::Fault> faults) {
  if (!error) return Finding{"accepted a bad profile", Render(faults.front())};
  // Within a record that cannot be read, either may stop before the other.
  const model::Fault got = ToModel(*error);
  const model::Fault unreadable = {model::kUnreadable, got.record, got.index};
  if (!IsAmong(got, faults) && !IsAmong(unreadable, faults)) {
    return Finding{"wrong error", Format("got:    {}\nwanted: {}",
                                         error->message, Render(faults[0]))};
  }

  const std::vector<ours::Error> listed = ours::Inspect(file, limits).faults;
  bool agree = !listed.empty() && listed.front().message == error->message;
  if (std::ranges::count(faults, model::kUnreadable, &model::Fault::kind) ==
      0) {
    agree &=
        listed.size() == std::min(faults.size(), ours::Inspection::kMaxFaults);
    for (const ours::Error& each : listed) {
      const auto found = std::find(faults.begin(), faults.end(), ToModel(each));
      agree &= found != faults.end();
      if (agree) faults.erase(found);
    }
  }
  if (agree) return std::nullopt;
  return Finding{"wrong list of faults", error->message};
}

// Equal profiles are written as equal bytes, so these hold byte for byte.
Verdict CheckLaws(std::vector<ours::Profile> terms,
                  const ours::Profile& merged) {
  ours::Profile other = merged;
  if (Normalize(other) || other != merged) {
    return Finding{"merge is not idempotent", ""};
  }
  std::reverse(terms.begin(), terms.end());
  // With three or more, the last two are summed first. They alone may overflow
  // where the whole does not.
  if (terms.size() > 2 && !MergeAll({terms.end() - 2, terms.end()}, other)) {
    terms.pop_back();
    terms.back() = std::move(other);
  }
  if (MergeAll(std::move(terms), other) || other != merged) {
    return Finding{"order, grouping or a refused profile changed the merge",
                   ""};
  }
  return std::nullopt;
}

// Breaks one rule of a profile in memory.
ours::Profile Spoil(ours::Profile profile, size_t way) {
  const auto past = [](const auto& table) {
    return static_cast<ours::Index>(table.size());
  };
  switch (way % 6) {
    case 0:
      profile.doc_url = past(profile.strings);
      break;
    case 1:
      profile.strings.front() = "x";
      break;
    case 2:
      profile.locations.push_back({.mapping = past(profile.mappings)});
      break;
    case 3:
      profile.locations.push_back({.lines = {{past(profile.functions)}}});
      break;
    case 4:
      profile.samples.push_back({.locations = {past(profile.locations)}});
      break;
    default:
      profile.samples.emplace_back().values.resize(profile.sample_types.size() +
                                                   1);
  }
  return profile;
}

// Offers a Merger every profile, so that some are refused. The laws then
// compare its sum with one that never saw those.
Verdict CheckMerger(std::vector<ours::Profile> all) {
  ours::Merger merger;
  ours::Profile spoilt = Spoil(all.back(), all.back().strings.size());
  std::string file;
  for (const auto& error :
       {merger.Add(spoilt), Write(spoilt, file), Normalize(spoilt)}) {
    if (!IsKind(error, ours::ErrorKind::kInconsistent))
      return Finding{"an inconsistent profile is not refused", ""};
  }
  std::vector<ours::Profile> terms;
  for (ours::Profile& profile : all) {
    ours::Merger moved = std::move(merger);
    const std::optional<ours::Error> error = moved.Add(profile);
    merger = std::move(moved);
    if (!error) {
      terms.push_back(std::move(profile));
    } else if (terms.empty() || error->kind != ours::ErrorKind::kIncompatible) {
      return Finding{"wrong error", error->message};
    }
  }
  ours::Profile merged;
  const std::optional<ours::Error> error = merger.Build(merged);
  if (IsKind(error, ours::ErrorKind::kOverflow) ||
      IsKind(error, ours::ErrorKind::kIncompatible))
    return std::nullopt;
  if (error) return Finding{"wrong error", error->message};
  return CheckLaws(std::move(terms), merged);
}

// The reader reuses a profile's memory, and none of this may show through.
ours::Profile Leftovers() {
  return {.strings = {"old", "old"},
          .sample_types = {{1, 1}},
          .mappings = {{1, 1, 1, 1, 1, true, true, true, true}},
          .functions = {{1, 1, 1, 1}},
          .locations = {{0, 1, true, {{0, 1, 1}}}},
          .samples = {{{0}, {{1, 1, 1, 1}}, {1}}},
          .comments = {1}};
}

// The notes must tell of every loss, and of nothing else.
Verdict CheckLenientMerger(const std::vector<ours::Profile>& terms) {
  ours::Merger merger(ours::Rules::kLenient);
  for (const ours::Profile& term : terms) {
    if (merger.Add(term, term.strings.back())) return std::nullopt;
  }
  ours::Profile merged;
  const bool refused = merger.Build(merged).has_value();
  const std::string notes = Join(merger.Notes(), "\n");
  if (refused) return std::nullopt;
  const bool drops = std::ranges::any_of(terms, [&](const ours::Profile& term) {
    return term.sample_types.size() > merged.sample_types.size();
  });
  if (drops != Contains(notes, "dropped "))
    return Finding{"wrong notes", notes};
  ours::Profile again;
  if (MergeLeniently({merged}, again) || again != merged)
    return Finding{"merge is not idempotent", ""};
  return std::nullopt;
}

Verdict CheckLibrary(const Truth& truth) {
  const ours::Limits limits = truth.input.limits();
  std::vector<ours::Profile> valid;
  for (size_t i = 0; i < truth.files.size(); ++i) {
    std::string file = truth.input.files[i];
    const model::Decoded& wanted = truth.files[i];
    ours::Profile profile = Leftovers();
    std::optional<ours::Error> error = Decompress(file, limits);
    if (!error) error = Read(file, profile, limits);
    if (!wanted.faults.empty()) {
      if (auto wrong = CheckFaults(file, limits, error, wanted.faults))
        return wrong;
      continue;
    }
    if (auto wrong = Judge(ToModel(profile), wanted.profile)) return wrong;
    ours::Limits few = limits;
    few.max_records = file.size() % 32;
    ours::Profile within;
    error = Read(file, within, few);
    if (error ? error->kind != ours::ErrorKind::kTooLarge : within != profile)
      return Finding{"a limit changes what is read", ""};
    valid.push_back(std::move(profile));
  }
  if (valid.empty()) return std::nullopt;
  if (truth.input.lenient) return CheckLenientMerger(valid);
  return CheckMerger(std::move(valid));
}

std::optional<ours::Error> MergeWith(ours::Merger merger,
                                     const std::vector<ours::Profile>& inputs,
                                     ours::Profile& merged) {
  for (const ours::Profile& input : inputs) {
    if (auto error = merger.Add(input)) return error;
  }
  return merger.Build(merged);
}

Reply Answer(const Steps& steps, std::optional<ours::Error> error,
             const ours::Profile& profile, ours::Compression compression) {
  Reply reply;
  if (!error) error = steps.write(profile, reply.file, compression);
  if (error) reply.error = Format("{}: {}", Name(error->kind), error->message);
  return reply;
}

}  // namespace

// NOLINTBEGIN(performance-unnecessary-value-param): planted bugs edit it.
std::optional<ours::Error> MergeAll(std::vector<ours::Profile> inputs,
                                    ours::Profile& merged) {
  return MergeWith({}, inputs, merged);
}

std::optional<ours::Error> MergeLeniently(std::vector<ours::Profile> inputs,
                                          ours::Profile& merged) {
  return MergeWith(ours::Merger(ours::Rules::kLenient), inputs, merged);
}
// NOLINTEND(performance-unnecessary-value-param)

Reply Steps::Rewrite(std::string_view file, const ours::Limits& limits) const {
  ours::Profile profile;
  return Answer(*this, read(file, profile, limits), profile,
                file.starts_with('\x1f') ? ours::Compression::kGzip
                                         : ours::Compression::kNone);
}

Reply Steps::Merge(std::span<const std::string_view> files,
                   const ours::Limits& limits) const {
  std::vector<ours::Profile> profiles(files.size());
  std::optional<ours::Error> error;
  for (size_t i = 0; i < files.size() && !error; ++i) {
    error = read(files[i], profiles[i], limits);
  }
  ours::Profile merged;
  const auto sum =
      limits.rules == ours::Rules::kLenient ? merge_leniently : merge;
  if (!error) error = sum(std::move(profiles), merged);
  return Answer(*this, error, merged, ours::Compression::kNone);
}

Verdict CheckOurs(const Input& input, Laws laws) {
  const Truth truth(input);
  return laws.Either([&] { return Check(truth, Steps(), laws); }, 8,
                     [&] { return CheckLibrary(truth); });
}

}  // namespace plumbline::targets::pprof
