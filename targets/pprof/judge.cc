#include "targets/pprof/judge.h"

#include <algorithm>
#include <map>
#include <set>

#include "support/format.h"
#include "support/text.h"
#include "targets/engine/aspects.h"

namespace plumbline::targets::pprof {
namespace {

// What a profile says, whatever its ids and order.
struct Parts {
  std::set<std::string> types;
  std::set<std::string> samples;
  std::set<std::string> starts;
};

std::string BinaryOf(const model::Mapping& mapping) {
  return Format(
      "{}@{:#x}",
      Printable(mapping.build_id.empty() ? mapping.file : mapping.build_id),
      mapping.offset);
}

// No mapping is the same as one that says nothing, which pprof adds.
// "[BINARY@OFFSET+ADDRESS NAME(SYSTEM NAME,FILE:START):LINE:COLUMN ...]"
std::string Shown(const model::Profile& profile,
                  const model::Location& location, Parts& parts) {
  const model::Mapping mapping = location.mapping == 0
                                     ? model::Mapping()
                                     : profile.mappings[location.mapping - 1];
  parts.starts.insert(
      Format("{} starts at {:#x}", BinaryOf(mapping), mapping.start));
  std::string text =
      Format("[{}+{:#x}{}", BinaryOf(mapping), location.address - mapping.start,
             location.is_folded ? " folded" : "");
  for (const auto& [function, line, column] : location.lines) {
    text += Printable(Format(" {}({},{}:{}):{}:{}", function.name,
                             function.system_name, function.file,
                             function.start_line, line, column));
  }
  return text + "]";
}

Verdict CompareParts(const std::string& symptom,
                     const std::set<std::string>& got,
                     const std::set<std::string>& wanted) {
  if (got == wanted) return std::nullopt;
  // Several, as samples that were joined differ from each other.
  const auto extra = [](const auto& some, const auto& others) {
    std::vector<std::string_view> found;
    for (const std::string& each : some) {
      if (found.size() < 3 && !others.contains(each)) found.push_back(each);
    }
    return found;
  };
  const auto its = extra(got, wanted);
  const auto right = extra(wanted, got);
  const auto stack = [](std::string_view line) {
    return line.substr(std::min(line.find('['), line.size()));
  };
  const auto shown = [&](const std::vector<std::string_view>& side) {
    std::vector<std::string> lines;
    for (const std::string_view line : side) {
      std::string_view unlike = stack(line);
      for (const auto* others : {&right, &its}) {
        for (const std::string_view other : *others) {
          if (stack(other) != stack(line)) unlike = stack(other);
        }
      }
      lines.push_back(Excerpt(line.substr(0, line.find('[')), 600) +
                      Contrasted(stack(line), unlike));
    }
    return lines.empty() ? "nothing else" : Join(lines, "\n        ");
  };
  return Finding{symptom,
                 Format("got:    {}\nwanted: {}", shown(its), shown(right))};
}

template <auto kField>
void EraseInLocations(model::Profile& profile) {
  for (model::Location& location : profile.locations) location.*kField = {};
}

template <auto kField>
void EraseInLines(model::Profile& profile) {
  for (model::Location& location : profile.locations) {
    for (model::Line& line : location.lines) line.*kField = {};
  }
}

template <auto kField>
void EraseInFunctions(model::Profile& profile) {
  for (model::Location& location : profile.locations) {
    for (model::Line& line : location.lines) line.function.*kField = {};
  }
}

constexpr Aspect<model::Profile> kAspects[] = {
    {"wrong values",
     [](model::Profile& profile) {
       for (model::Sample& sample : profile.samples)
         std::fill(sample.values.begin(), sample.values.end(), 0);
     }},
    {"wrong labels",
     [](model::Profile& profile) {
       for (model::Sample& sample : profile.samples) sample.labels.clear();
     }},
    {"Locations out of order",
     [](model::Profile& profile) {
       for (model::Sample& sample : profile.samples) {
         std::sort(sample.locations.begin(), sample.locations.end(),
                   [&](size_t a, size_t b) {
                     return profile.locations[a] < profile.locations[b];
                   });
       }
     }},
    {"wrong Lines", EraseInLocations<&model::Location::lines>},
    {"wrong addresses or mappings",
     [](model::Profile& profile) {
       EraseInLocations<&model::Location::address>(profile);
       EraseInLocations<&model::Location::mapping>(profile);
     }},
    {"wrong folded flags", EraseInLocations<&model::Location::is_folded>},
    {"wrong function names", EraseInFunctions<&model::Function::name>},
    {"wrong system names", EraseInFunctions<&model::Function::system_name>},
    {"wrong files", EraseInFunctions<&model::Function::file>},
    {"wrong start lines", EraseInFunctions<&model::Function::start_line>},
    {"wrong line numbers", EraseInLines<&model::Line::line>},
    {"wrong columns", EraseInLines<&model::Line::column>}};

Parts PartsOf(const model::Profile& profile) {
  Parts parts;
  std::vector<std::string> types;
  for (const model::ValueType& type : profile.sample_types) {
    types.push_back(Printable(Format("{}/{}", type.type, type.unit)));
    while (!parts.types.insert(types.back()).second) types.back() += "'";
  }
  std::vector<std::string> locations(profile.locations.size());
  std::map<std::string, std::map<std::string, uint64_t>> sums;
  for (const model::Sample& sample : profile.samples) {
    std::string key;
    for (const size_t each : sample.locations) {
      if (locations[each].empty())
        locations[each] = Shown(profile, profile.locations[each], parts);
      key += locations[each] + " ";
    }
    for (const auto& [name, text, number, unit] : sample.labels)
      key += Printable(Format("{}={}|{}|{} ", name, text, number, unit));
    for (size_t i = 0; i < types.size(); ++i)
      sums[key][types[i]] += sample.values[i];
  }
  for (auto& [key, values] : sums) {
    std::string text;
    for (const auto& [type, value] : values)
      text += Format("{} {}, ", static_cast<int64_t>(value), type);
    parts.samples.insert(text + key);
  }
  return parts;
}

Verdict CompareSamples(const model::Profile& got,
                       const model::Profile& wanted) {
  const Parts has = PartsOf(got);
  const Parts needs = PartsOf(wanted);
  if (Verdict finding =
          CompareParts("wrong sample types", has.types, needs.types))
    return finding;
  if (has.samples == needs.samples) return std::nullopt;
  const std::vector<std::string> all = Differences<model::Profile>(
      got, wanted, kAspects, [](const auto& a, const auto& b) {
        return PartsOf(a).samples == PartsOf(b).samples;
      });
  std::string symptom = all.empty() ? "" : all.front();
  // With the values set aside too, a lost sample can pass for anything.
  if (symptom.empty() || (all.size() > 1 && symptom == "wrong values")) {
    symptom = has.samples.size() < needs.samples.size()   ? "missing samples"
              : has.samples.size() > needs.samples.size() ? "extra samples"
                                                          : "wrong samples";
  }
  return CompareParts(symptom, has.samples, needs.samples);
}

Verdict CompareHeaders(const model::Profile& got,
                       const model::Profile& wanted) {
  const auto header = [](const model::Profile& profile) {
    return std::map<std::string, std::string>{
        {"period",
         Printable(Format("{} {}/{}", profile.period, profile.period_type.type,
                          profile.period_type.unit))},
        {"time", std::to_string(profile.time_nanos)},
        {"duration", std::to_string(profile.duration_nanos)}};
  };
  for (const auto& [field, value] : header(got)) {
    if (Verdict finding =
            CompareParts("wrong " + field, {value}, {header(wanted).at(field)}))
      return finding;
  }
  return std::nullopt;
}

// With its samples summed, unless their order counts.
model::Decoded ReadBack(std::string_view file, Depth depth,
                        bool columns = true) {
  model::Decoded read = model::Decode(file, size_t{64} << 20);
  if (!columns) EraseColumns(read.profile);
  if (read.faults.empty() && depth < Depth::kRecords)
    read.profile = model::MergeLeniently({read.profile}).value_or(read.profile);
  return read;
}

}  // namespace

Verdict Judge(const model::Profile& got, const model::Profile& wanted,
              Depth depth) {
  if (got == wanted) return std::nullopt;
  Verdict finding = CompareSamples(got, wanted);
  if (!finding && depth >= Depth::kHeader)
    finding = CompareHeaders(got, wanted);
  if (!finding && depth >= Depth::kLoadAddresses)
    finding = CompareParts("wrong load address", PartsOf(got).starts,
                           PartsOf(wanted).starts);
  if (finding || depth < Depth::kRecords) return finding;
  const std::vector<std::string> a = Render(got);
  const std::vector<std::string> b = Render(wanted);
  const auto [at_a, at_b] =
      std::mismatch(a.begin(), a.end(), b.begin(), b.end());
  return Finding{"wrong records", Format("got:    {}\nwanted: {}",
                                         at_a == a.end() ? "no more" : *at_a,
                                         at_b == b.end() ? "no more" : *at_b)};
}

bool EraseColumns(model::Profile& profile) {
  const std::vector<model::Location> before = profile.locations;
  EraseInLines<&model::Line::column>(profile);
  return profile.locations != before;
}

Verdict JudgeFile(std::string_view file, const model::Profile& wanted,
                  Depth depth, bool columns) {
  const model::Decoded read = ReadBack(file, depth, columns);
  if (read.faults.empty()) return Judge(read.profile, wanted, depth);
  return Finding{"bad profile written", Render(read.faults.front())};
}

// Of two Locations that a merger joins, it may keep either's columns. Beside
// wrong samples, wrong load addresses or times are another fault.
std::string MeaningOf(std::string_view file, const model::Profile* wanted) {
  model::Decoded read = ReadBack(file, Depth::kSamples);
  if (!read.faults.empty()) return Render(read.faults.front());
  model::Profile& profile = read.profile;
  const bool has_right_samples =
      wanted != nullptr && !CompareSamples(profile, *wanted);
  std::string text = Format("{} Locations\n", profile.locations.size());
  // To lose every column is not to lose the inner ones.
  if (!EraseColumns(profile) && wanted != nullptr && !has_right_samples) {
    model::Profile bare = *wanted;
    if (EraseColumns(bare) &&
        !CompareSamples(profile, model::MergeLeniently({bare}).value_or(bare)))
      text += "no columns\n";
  }
  Parts parts = PartsOf(profile);
  if (!has_right_samples) parts.starts.clear();
  if (has_right_samples) {
    text += Format("{} {} {}\n", profile.period, profile.time_nanos,
                   profile.duration_nanos);
  }
  for (const auto* part : {&parts.types, &parts.samples, &parts.starts})
    text += Join({part->begin(), part->end()}, "\n");
  return text;
}

}  // namespace plumbline::targets::pprof
