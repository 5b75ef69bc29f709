#include "oracles/pprof/reconcile.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace plumbline::oracle::pprof {
namespace {

// What it measures, and its size.
std::pair<std::string, int64_t> Measure(const std::string& unit) {
  static const auto known = [] {
    std::map<std::string, std::pair<std::string, int64_t>> all;
    const auto add = [&](const char* what, int64_t size,
                         const std::vector<std::string>& names) {
      for (const std::string& name : names) {
        all[name] = {what, size};
        if (name.size() > 1) all[name + "s"] = {what, size};
      }
    };
    add("time", 1, {"ns", "nanosecond"});
    add("time", 1000, {"us", "μs", "microsecond"});
    add("time", 1000000, {"ms", "millisecond"});
    add("time", 1000000000, {"s", "sec", "second"});
    add("time", int64_t{3600} * 1000000000, {"hr", "hour"});
    int64_t size = 1;
    for (const std::string prefix :
         {"", "kilo", "mega", "giga", "tera", "peta"}) {
      add("space", size,
          {prefix + "byte", prefix.substr(0, 1) + "byte",
           prefix.substr(0, 1) + "b"});
      size *= 1024;
    }
    return all;
  }();
  std::string lower;
  for (const char c : unit)
    lower += static_cast<char>(std::tolower(static_cast<uint8_t>(c)));
  if (known.contains(lower)) return known.at(lower);
  return {"only " + unit, 1};
}

// Gives them all the finest of their units, and what each was of that.
std::optional<std::vector<int64_t>> Unify(
    const std::vector<ValueType*>& types) {
  std::set<std::pair<int64_t, std::string>> units;
  for (const ValueType* type : types) {
    if (type->type != types[0]->type ||
        Measure(type->unit).first != Measure(types[0]->unit).first)
      return std::nullopt;
    units.emplace(Measure(type->unit).second, type->unit);
  }
  std::vector<int64_t> ratios;
  for (ValueType* type : types) {
    ratios.push_back(Measure(type->unit).second / units.begin()->first);
    type->unit = units.begin()->second;
  }
  return ratios;
}

// A type's name, and how many before it have that name.
using Key = std::pair<std::string, size_t>;

std::vector<Key> KeysOf(const Profile& profile) {
  std::map<std::string, size_t> seen;
  std::vector<Key> keys;
  keys.reserve(profile.sample_types.size());
  for (const ValueType& type : profile.sample_types)
    keys.emplace_back(type.type, seen[type.type]++);
  return keys;
}

std::vector<Key> SharedKeys(const std::vector<Profile>& profiles) {
  std::map<Key, size_t> owners;
  for (const Profile& profile : profiles) {
    for (const Key& key : KeysOf(profile)) ++owners[key];
  }
  std::set<std::vector<Key>> orders;
  for (const Profile& profile : profiles) {
    std::vector<Key> order = KeysOf(profile);
    std::erase_if(
        order, [&](const Key& key) { return owners[key] < profiles.size(); });
    orders.insert(order);
  }
  return *orders.begin();
}

void KeepOnly(const std::vector<Key>& shared, Profile& profile) {
  const std::vector<Key> keys = KeysOf(profile);
  const auto pick = [&](auto& list) {
    const auto all = std::exchange(list, {});
    for (const Key& key : shared)
      list.push_back(
          all[std::find(keys.begin(), keys.end(), key) - keys.begin()]);
  };
  pick(profile.sample_types);
  for (Sample& sample : profile.samples) pick(sample.values);
}

bool IsCount(const ValueType& type) {
  return Measure(type.unit).first.starts_with("only ");
}

std::optional<ValueType> Shown(const Profile& profile) {
  std::optional<ValueType> shown;
  for (const ValueType& type : profile.sample_types) {
    shown = type;
    if (!type.type.empty() && type.type == profile.default_sample_type) break;
  }
  return shown;
}

// Whether it has a count of that name, and a total that its period belies.
bool IsOffPeriod(const Profile& profile, const std::string& name) {
  const auto shown = Shown(profile);
  if (profile.period == 0 || !shown || IsCount(*shown) ||
      IsCount(profile.period_type))
    return false;
  std::optional<__uint128_t> measured;
  std::set<__uint128_t> counted;
  for (size_t i = 0; i < profile.sample_types.size(); ++i) {
    const ValueType& type = profile.sample_types[i];
    __uint128_t total = 0;
    for (const Sample& sample : profile.samples) total += sample.values[i];
    if (type.type == profile.period_type.type && !measured)
      measured = total * Measure(type.unit).second;
    if (type.type == name && IsCount(type))
      counted.insert(total * profile.period *
                     Measure(profile.period_type.unit).second);
  }
  if (measured) counted.erase(*measured);
  return measured && !counted.empty();
}

}  // namespace

int64_t Capped(__int128_t number) {
  if (number > INT64_MAX) return INT64_MAX;
  return number < INT64_MIN ? INT64_MIN : static_cast<int64_t>(number);
}

bool Misleads(const std::vector<Profile>& profiles, const Profile& sum) {
  std::set<std::pair<std::string, std::string>> filters;
  std::set<__int128_t> periods;
  for (const Profile& each : profiles) {
    filters.emplace(each.drop_frames,
                    each.drop_frames.empty() ? "" : each.keep_frames);
    periods.insert(__int128_t{each.period} *
                   Measure(each.period_type.unit).second);
  }
  periods.erase(0);
  if (filters.size() > 1) return true;
  const auto shown = Shown(sum);
  if (!shown || *shown == sum.period_type || !IsCount(*shown)) return false;
  return periods.size() > 1 ||
         std::any_of(profiles.begin(), profiles.end(),
                     [&](const Profile& each) {
                       return IsOffPeriod(each, shown->type);
                     });
}

std::optional<Scales> Reconcile(std::vector<Profile>& profiles) {
  const std::vector<Key> shared = SharedKeys(profiles);
  std::set<std::string> lost;
  std::vector<ValueType*> period_types;
  for (Profile& profile : profiles) {
    for (const ValueType& type : profile.sample_types) lost.insert(type.type);
    KeepOnly(shared, profile);
    period_types.push_back(&profile.period_type);
  }
  if (shared.empty() && !lost.empty()) return std::nullopt;
  for (const Key& key : shared) lost.erase(key.first);

  const auto period_ratios = Unify(period_types);
  if (!period_ratios) return std::nullopt;
  for (size_t i = 0; i < profiles.size(); ++i) {
    profiles[i].period =
        Capped(__int128_t{profiles[i].period} * (*period_ratios)[i]);
    if (lost.contains(profiles[i].default_sample_type))
      profiles[i].default_sample_type.clear();
  }

  Scales scales(profiles.size());
  for (size_t type = 0; type < shared.size(); ++type) {
    std::vector<ValueType*> types;
    types.reserve(profiles.size());
    for (Profile& profile : profiles)
      types.push_back(&profile.sample_types[type]);
    const auto ratios = Unify(types);
    if (!ratios) return std::nullopt;
    for (size_t i = 0; i < profiles.size(); ++i)
      scales[i].push_back((*ratios)[i]);
  }
  return scales;
}

}  // namespace plumbline::oracle::pprof
