// Faulty readers, writers and merges. Each is ours with one thing done wrongly
// before or after it.
#include <algorithm>
#include <map>
#include <utility>

#include "targets/pprof/ours.h"

namespace plumbline::targets::pprof {
namespace {

using Outcome = std::optional<ours::Error>;
using ours::ErrorKind;
using ours::Limits;
using ours::Profile;

template <ErrorKind kIgnored>
Outcome ReadIgnoring(std::string_view bytes, Profile& profile,
                     const Limits& limits) {
  ours::Inspection inspection = ours::Inspect(bytes, limits);
  for (const ours::Error& fault : inspection.faults) {
    if (fault.kind != kIgnored) return inspection.faults.front();
  }
  profile = std::move(inspection.profile);
  // Or else the writer would refuse it, and hide the fault.
  for (ours::Sample& sample : profile.samples) {
    sample.values.resize(profile.sample_types.size());
  }
  return std::nullopt;
}

// As if the bound were checked with > for >=.
Outcome ReadOneStringTooFar(std::string_view bytes, Profile& profile,
                            const Limits& limits) {
  Outcome error = ours::Read(bytes, profile, limits);
  const std::string longer = std::string(bytes) + "\x32\x01?";
  if (error && error->kind == ErrorKind::kBadStringIndex &&
      !ours::Read(longer, profile, limits)) {
    return std::nullopt;
  }
  return error;
}

Outcome ReadFirstMember(std::string_view bytes, Profile& profile,
                        const Limits& limits) {
  constexpr std::string_view kMagic = "\x1f\x8b\x08";
  if (bytes.starts_with(kMagic)) bytes = bytes.substr(0, bytes.find(kMagic, 1));
  return ours::Read(bytes, profile, limits);
}

Outcome WriteNarrowLines(const Profile& profile, std::string& bytes,
                         ours::Compression compression) {
  Profile narrow = profile;
  for (ours::Location& location : narrow.locations) {
    for (ours::Line& line : location.lines) line.line &= UINT32_MAX;
  }
  return ours::Write(narrow, bytes, compression);
}

// Only the columns of so many outer Lines are part of the key, so the first of
// two Locations stands for both. `go tool pprof` leaves one input alone.
template <size_t kKept>
Outcome MergeIgnoringColumns(std::vector<Profile> inputs, Profile& merged) {
  if (inputs.size() == kKept) return MergeAll(std::move(inputs), merged);
  if (Outcome error = MergeAll(std::move(inputs), merged)) return error;
  const auto key = [](ours::Location location) {
    for (size_t i = 0; i + kKept < location.lines.size(); ++i) {
      location.lines[i].column = 0;
    }
    return location;
  };
  for (ours::Location& location : merged.locations) {
    location = *std::ranges::find(merged.locations, key(location), key);
  }
  return ours::Normalize(merged);
}

Outcome MergeAssumingAMapping(std::vector<Profile> inputs, Profile& merged) {
  for (const Profile& input : inputs) static_cast<void>(input.mappings.at(0));
  return MergeAll(std::move(inputs), merged);
}

Outcome MergeAtFirstAddress(std::vector<Profile> inputs, Profile& merged) {
  const std::vector<ours::Mapping> first = inputs.front().mappings;
  if (Outcome error = MergeAll(std::move(inputs), merged)) return error;
  if (first.size() != 1 || merged.mappings.size() != 1) return std::nullopt;
  const uint64_t shift = first[0].start - merged.mappings[0].start;
  merged.mappings[0].start += shift;
  merged.mappings[0].limit += shift;
  for (ours::Location& location : merged.locations) {
    if (location.mapping) location.address += shift;
  }
  return std::nullopt;
}

Outcome MergeOneByOne(std::vector<Profile> inputs, Profile& merged) {
  if (Outcome error = MergeAll({inputs.front()}, merged)) return error;
  for (size_t i = 1; i < inputs.size(); ++i) {
    if (Outcome error = MergeAll({merged, inputs[i]}, merged)) return error;
  }
  return std::nullopt;
}

Outcome MergeHidingOverflow(std::vector<Profile> inputs, Profile& merged) {
  Outcome error = MergeAll(std::move(inputs), merged);
  return error && error->kind == ErrorKind::kOverflow ? std::nullopt : error;
}

Outcome MergeIgnoringUnits(std::vector<Profile> inputs, Profile& merged) {
  for (Profile& input : inputs) {
    for (ours::Sample& sample : input.samples) {
      for (ours::Label& label : sample.labels) label.unit = 0;
    }
  }
  return MergeAll(std::move(inputs), merged);
}

Outcome MergeByFirstValue(std::vector<Profile> inputs, Profile& merged) {
  for (Profile& input : inputs) {
    std::erase_if(input.samples, [](const ours::Sample& sample) {
      return sample.values.front() == 0;
    });
  }
  return MergeAll(std::move(inputs), merged);
}

Outcome MergeByPosition(std::vector<Profile> inputs, Profile& merged) {
  for (Profile& input : inputs) {
    for (size_t i = 0;
         i < input.sample_types.size() && i < inputs[0].sample_types.size();
         ++i) {
      input.strings.push_back(
          std::string(inputs[0].strings[inputs[0].sample_types[i].type]));
      input.sample_types[i].type =
          static_cast<ours::StringIndex>(input.strings.size() - 1);
    }
  }
  return MergeLeniently(std::move(inputs), merged);
}

Outcome MergeInFirstUnits(std::vector<Profile> inputs, Profile& merged) {
  std::map<std::string, std::string> units;
  for (Profile& input : inputs) {
    for (ours::ValueType& type : input.sample_types) {
      const auto first =
          units.try_emplace(input.strings[type.type], input.strings[type.unit])
              .first;
      type.unit = static_cast<ours::StringIndex>(input.strings.size());
      input.strings.push_back(first->second);
    }
  }
  return MergeLeniently(std::move(inputs), merged);
}

}  // namespace

const std::vector<PlantedBug>& PlantedBugs() {
  static const std::vector<PlantedBug> bugs = {
      {"inner_column",
       "joins Locations that differ only in an inner column (google/pprof "
       "1016)",
       "pprof_merge", Steps{.merge = MergeIgnoringColumns<1>}},
      {"columns_ignored", "joins Locations that differ only in their columns",
       "pprof_merge", Steps{.merge = MergeIgnoringColumns<0>}},
      {"empty_mapping_list",
       "takes the first mapping of a profile that has none", "pprof_merge",
       Steps{.merge = MergeAssumingAMapping}},
      {"first_load_address",
       "keeps the first input's load address, so the order of inputs shows",
       "pprof_merge", Steps{.merge = MergeAtFirstAddress}},
      {"partial_overflow",
       "refuses a partial sum that overflows, though the final one fits",
       "pprof_merge", Steps{.merge = MergeOneByOne}},
      {"unchecked_sum", "does not report a sum that overflows", "pprof_merge",
       Steps{.merge = MergeHidingOverflow}},
      {"label_unit", "loses the units of numeric labels", "pprof_merge",
       Steps{.merge = MergeIgnoringUnits}},
      {"first_value_zero",
       "drops a sample whose first value is 0, though another is not",
       "pprof_merge", Steps{.merge = MergeByFirstValue}},
      {"types_by_position",
       "adds sample types by their position, whatever their names",
       "pprof_lenient", Steps{.merge_leniently = MergeByPosition}},
      {"unconverted_units", "adds milliseconds to nanoseconds as they are",
       "pprof_lenient", Steps{.merge_leniently = MergeInFirstUnits}},
      {"id_zero", "accepts a record whose id is 0", "pprof_roundtrip",
       Steps{.read = ReadIgnoring<ErrorKind::kZeroId>}},
      {"duplicate_id", "accepts two records with one id", "pprof_roundtrip",
       Steps{.read = ReadIgnoring<ErrorKind::kDuplicateId>}},
      {"dangling_id", "accepts an id that no record has", "pprof_roundtrip",
       Steps{.read = ReadIgnoring<ErrorKind::kDanglingId>}},
      {"value_count", "accepts a sample with too few or too many values",
       "pprof_roundtrip", Steps{.read = ReadIgnoring<ErrorKind::kValueCount>}},
      {"first_gzip_member", "stops after the first gzip member",
       "pprof_roundtrip", Steps{.read = ReadFirstMember}},
      {"narrow_line", "writes only the low 32 bits of a line",
       "pprof_roundtrip", Steps{.write = WriteNarrowLines}},
      {"string_index_at_length",
       "accepts a string index equal to the table's length", "pprof_roundtrip",
       Steps{.read = ReadOneStringTooFar}},
      {"no_string_table", "accepts a file that was cut before its string table",
       "pprof_read", Steps{.read = ReadIgnoring<ErrorKind::kBadStringTable>}}};
  return bugs;
}

Steps StepsWith(const Planting& planted) {
  const std::vector<Steps> all = HowToPlant<Steps>(PlantedBugs(), planted);
  return all.empty() ? Steps() : all.front();
}

}  // namespace plumbline::targets::pprof
