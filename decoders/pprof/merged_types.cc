#include "decoders/pprof/merged_types.h"

#include <array>
#include <set>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

struct Unit {
  std::array<std::string_view, 3> names;  // In the singular.
  std::string_view base;
  int64_t factor;  // A multiple of each lesser one of that base.
};

// The spellings that pprof converts.
constexpr auto kUnits = std::to_array<Unit>({
    {{"ns", "nanosecond"}, "ns", 1},
    {{"us", "\xce\xbcs", "microsecond"}, "ns", 1'000},
    {{"ms", "millisecond"}, "ns", 1'000'000},
    {{"s", "sec", "second"}, "ns", 1'000'000'000},
    {{"hr", "hour"}, "ns", 3'600'000'000'000},
    {{"b", "byte"}, "b", 1},
    {{"kb", "kbyte", "kilobyte"}, "b", int64_t{1} << 10},
    {{"mb", "mbyte", "megabyte"}, "b", int64_t{1} << 20},
    {{"gb", "gbyte", "gigabyte"}, "b", int64_t{1} << 30},
    {{"tb", "tbyte", "terabyte"}, "b", int64_t{1} << 40},
    {{"pb", "pbyte", "petabyte"}, "b", int64_t{1} << 50},
});

// An unknown unit is its own base.
Unit UnitNamed(std::string_view name) {
  constexpr size_t kLongerThanAny = 16;
  std::string word(name.substr(0, kLongerThanAny));
  for (char& c : word) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  std::string_view singular = word;
  if (word.size() > 2 && word.back() == 's') singular.remove_suffix(1);
  for (const Unit& unit : kUnits) {
    for (const std::string_view each : unit.names) {
      if (!each.empty() && (each == singular || each == word)) return unit;
    }
  }
  return {{}, name, 1};
}

bool IsCount(std::string_view unit) { return UnitNamed(unit).names[0].empty(); }

// By pprof. There must be a type.
ValueType Shown(const Profile& profile, auto&& text) {
  for (const ValueType type : profile.sample_types) {
    if (!text[type.type].empty() &&
        text[type.type] == text[profile.default_sample_type])
      return type;
  }
  return profile.sample_types.back();
}

// The counts, beside a time or size that is shown, that their period does not
// convert to its type. A sum of unlike periods has those.
std::vector<StringIndex> CountsOffPeriod(const Profile& profile) {
  const std::vector<std::string>& text = profile.strings;
  const std::vector<ValueType>& types = profile.sample_types;
  const auto measured =
      std::find_if(types.begin(), types.end(), [&](auto each) {
        return text[each.type] == text[profile.period_type.type];
      });
  if (profile.period == 0 || measured == types.end() ||
      IsCount(text[profile.period_type.unit]) ||
      IsCount(text[Shown(profile, text).unit]))
    return {};
  const Unit unit = UnitNamed(text[profile.period_type.unit]);
  std::vector<__uint128_t> totals(types.size());
  for (const Sample& sample : profile.samples) {
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += sample.values[i];
  }
  const __uint128_t wanted =
      totals[measured - types.begin()] * UnitNamed(text[measured->unit]).factor;
  std::vector<StringIndex> counts;
  for (size_t i = 0; i < totals.size(); ++i) {
    if (IsCount(text[types[i].unit]) &&
        totals[i] * profile.period * unit.factor != wanted)
      counts.push_back(types[i].type);
  }
  return counts;
}

std::string Called(std::string_view name) {
  return std::string(name.empty() ? "an input" : name);
}

}  // namespace

int64_t MergedTypes::Factor(ValueType type) const {
  return rules_ == Rules::kStrict ? 1 : UnitNamed(strings_[type.unit]).factor;
}

bool MergedTypes::Convertible(ValueType a, ValueType b) const {
  return a == b ||
         (rules_ == Rules::kLenient && a.type == b.type &&
          UnitNamed(strings_[a.unit]).base == UnitNamed(strings_[b.unit]).base);
}

ValueType MergedTypes::Finer(ValueType a, ValueType b) const {
  return std::pair(Factor(a), strings_[a.unit]) <
                 std::pair(Factor(b), strings_[b.unit])
             ? a
             : b;
}

// Of several types with one name, the first goes with the first, and so on.
std::vector<std::optional<size_t>> MergedTypes::ColumnsOf(
    std::span<const ValueType> types) const {
  std::set<std::pair<StringIndex, size_t>> free;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (terms_[i].factor != 0) free.emplace(columns_[i].type, i);
  }
  std::vector<std::optional<size_t>> columns(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const auto found = free.lower_bound({types[i].type, 0});
    if (found == free.end() || found->first != types[i].type) continue;
    columns[i] = found->second;
    free.erase(found);
  }
  return columns;
}

std::vector<ValueType> MergedTypes::Shared() const {
  std::vector<ValueType> shared;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (terms_[i].factor != 0) shared.push_back(columns_[i]);
  }
  return shared;
}

std::optional<Error> MergedTypes::Add(std::string_view name,
                                      const Profile& profile) {
  const auto import = [&](ValueType type) {
    return ValueType{strings_.Import(type.type), strings_.Import(type.unit)};
  };
  Header header = {profile.sample_types, import(profile.period_type),
                   strings_.Import(profile.default_sample_type)};
  std::vector<ValueType>& types = header.sample_types;
  for (ValueType& type : types) type = import(type);
  const Wide period = Wide{profile.period} * Factor(header.period_type);
  if (headers_.empty()) {
    columns_ = types;
    terms_.assign(types.size(), {0, 1});
    period_type_ = header.period_type;
    period_ = period;
  }

  std::vector<Term> terms(columns_.size());
  const std::vector<std::optional<size_t>> columns = ColumnsOf(types);
  bool shares = false;
  for (size_t i = 0; i < types.size(); ++i) {
    if (!columns[i]) continue;
    terms[*columns[i]] = {i, Factor(types[i])};
    shares = true;
  }
  const auto refuse = [&](const char* what, std::span<const ValueType> added,
                          std::span<const ValueType> earlier) {
    return FileError(ErrorKind::kIncompatible,
                     Concat({"incompatible ", what, ": [", Name(added),
                             "] cannot be merged with [", Name(earlier), "]"}));
  };
  if (types != columns_ && (rules_ == Rules::kStrict || !shares)) {
    return refuse("sample types", types, Shared());
  }
  if (!Convertible(header.period_type, period_type_)) {
    return refuse("period types", {&header.period_type, 1}, {&period_type_, 1});
  }
  terms_ = std::move(terms);
  period_type_ = Finer(period_type_, header.period_type);
  period_ = std::max(period_, period);
  const auto note = [&](auto& names, auto key) {
    std::string& least = names.try_emplace(std::move(key), name).first->second;
    if (name < least) least = name;
  };
  note(headers_, std::move(header));
  if (period != 0) note(stated_periods_, period);
  for (const StringIndex type : CountsOffPeriod(profile))
    note(off_period_, strings_.Import(type));
  return std::nullopt;
}

// A time or a size holds its period already. A count of samples does not, so
// where periods differ, the type that pprof shows must not be one.
std::optional<Error> MergedTypes::CheckPeriods(const Profile& merged) const {
  if (merged.sample_types.empty()) return std::nullopt;
  const ValueType shown = Shown(merged, strings_);
  if (shown == period_type_ || !IsCount(strings_[shown.unit]))
    return std::nullopt;
  const auto refuse = [&](const std::string& periods) {
    return FileError(ErrorKind::kIncompatible,
                     Concat({"incompatible periods: ", Name({&shown, 1}),
                             " cannot be added, as the period of ",
                             Name({&period_type_, 1}), periods}));
  };
  const auto describe = [&](const auto& entry) {
    return Concat({std::to_string(Clamp(entry.first / Factor(period_type_))),
                   " in ", Called(entry.second)});
  };
  if (stated_periods_.size() > 1) {
    return refuse(Concat({" is ", describe(*stated_periods_.begin()), " and ",
                          describe(*stated_periods_.rbegin())}));
  }
  const auto found = off_period_.find(shown.type);
  if (found == off_period_.end()) return std::nullopt;
  return refuse(
      Concat({" in ", Called(found->second),
              " does not fit its counts, as in a sum of unlike periods"}));
}

std::optional<Error> MergedTypes::Build(Profile& merged,
                                        std::vector<Term>& kept) const {
  // Units are judged only now, as a later input may have dropped their type.
  std::vector<ValueType> finest = columns_;
  std::vector<std::pair<std::string_view, size_t>> least_order;
  std::set<StringIndex> dropped;
  for (const auto& [header, name] : headers_) {
    const std::vector<std::optional<size_t>> columns =
        ColumnsOf(header.sample_types);
    std::vector<std::pair<std::string_view, size_t>> order;
    for (size_t i = 0; i < columns.size(); ++i) {
      const ValueType type = header.sample_types[i];
      if (!columns[i]) {
        dropped.insert(type.type);
        continue;
      }
      ValueType& common = finest[*columns[i]];
      if (!Convertible(type, common)) {
        return FileError(
            ErrorKind::kIncompatible,
            Concat({"incompatible units: ", Name({&type, 1}), " of ",
                    Called(name), " cannot be merged with ",
                    Name({&common, 1})}));
      }
      common = Finer(common, type);
      order.emplace_back(strings_[type.type], *columns[i]);
    }
    if (least_order.empty() || order < least_order) least_order = order;
  }
  for (const auto& [name, column] : least_order) {
    merged.sample_types.push_back(finest[column]);
    kept.push_back({column, Factor(finest[column])});
    dropped.erase(finest[column].type);
  }
  for (const auto& [header, name] : headers_) {
    if (dropped.contains(header.default_sample_type)) continue;
    merged.default_sample_type = strings_.Preferred(merged.default_sample_type,
                                                    header.default_sample_type);
  }
  merged.period_type = period_type_;
  merged.period = Clamp(period_ / Factor(period_type_));
  return CheckPeriods(merged);
}

std::vector<std::string> MergedTypes::Notes() const {
  Profile merged;
  std::vector<Term> kept;
  if (Build(merged, kept)) return {};
  std::vector<ValueType> finest(columns_.size());
  for (size_t i = 0; i < kept.size(); ++i)
    finest[kept[i].position] = merged.sample_types[i];

  std::vector<std::string> notes;
  for (const auto& [header, name] : headers_) {
    const std::vector<std::optional<size_t>> columns =
        ColumnsOf(header.sample_types);
    std::vector<ValueType> dropped;
    std::vector<ValueType> from;
    std::vector<ValueType> to;
    for (size_t i = 0; i < columns.size(); ++i) {
      if (!columns[i]) {
        dropped.push_back(header.sample_types[i]);
      } else if (Factor(header.sample_types[i]) !=
                 Factor(finest[*columns[i]])) {
        from.push_back(header.sample_types[i]);
        to.push_back(finest[*columns[i]]);
      }
    }
    if (!dropped.empty()) {
      notes.push_back(Concat({"dropped ", Name(dropped), ", which ",
                              Called(name), " has and another input lacks"}));
    }
    if (!from.empty()) {
      notes.push_back(Concat({"converted ", Name(from), ", as in ",
                              Called(name), ", to ", Name(to)}));
    }
  }
  std::sort(notes.begin(), notes.end());
  return notes;
}

std::string MergedTypes::Name(std::span<const ValueType> types) const {
  constexpr size_t kLongEnough = 200;
  std::string names;
  for (const ValueType type : types) {
    if (names.size() > kLongEnough) return names + ", ...";
    names += Concat({names.empty() ? "" : ", ", strings_[type.type], "/",
                     strings_[type.unit]});
  }
  return names;
}

}  // namespace plumbline::pprof
