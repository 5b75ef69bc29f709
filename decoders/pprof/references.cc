#include "decoders/pprof/references.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

#include "decoders/pprof/errors.h"

namespace plumbline::pprof {
namespace {

template <typename ForEach>
bool AllBelow(const Profile& profile, ForEach for_each, size_t size) {
  bool all_below = true;
  for_each(profile, [&](Index index) { all_below &= index < size; });
  return all_below;
}

const char* FindInconsistency(const Profile& profile) {
  if (!AllBelow(profile, kForEachString, profile.strings.size())) {
    return "a string index is out of range";
  }
  if (!profile.strings.front().empty()) return "string 0 is not empty";
  if (!AllBelow(profile, kForEachMapping, profile.mappings.size())) {
    return "a mapping index is out of range";
  }
  if (!AllBelow(profile, kForEachFunction, profile.functions.size())) {
    return "a function index is out of range";
  }
  if (!AllBelow(profile, kForEachLocation, profile.locations.size())) {
    return "a location index is out of range";
  }
  for (const Sample& sample : profile.samples) {
    if (sample.values.empty() ||
        sample.values.size() != profile.sample_types.size()) {
      return "a sample has not one value for each sample type";
    }
  }
  return nullptr;
}

// Keeps the entries of `table` that `order` lists, in that order.
template <typename T, typename ForEach>
void Rearrange(Profile& profile, std::vector<T>& table, ForEach for_each,
               const std::vector<Index>& order) {
  std::vector<Index> new_index(table.size());
  std::vector<T> rearranged(order.size());
  for (size_t i = 0; i < order.size(); ++i) {
    new_index[order[i]] = static_cast<Index>(i);
    rearranged[i] = std::move(table[order[i]]);
  }
  table = std::move(rearranged);
  for_each(profile, [&](Index& index) { index = new_index[index]; });
}

// The first `fixed` entries stay, used or not.
template <typename T, typename ForEach>
void DropUnused(Profile& profile, std::vector<T>& table, ForEach for_each,
                size_t fixed = 0) {
  std::vector<uint8_t> used(table.size());
  for_each(profile, [&](Index index) { used[index] = 1; });
  std::vector<Index> order;
  for (Index i = 0; i < table.size(); ++i) {
    if (i < fixed || used[i] != 0) order.push_back(i);
  }
  if (order.size() < table.size()) Rearrange(profile, table, for_each, order);
}

template <typename T, typename ForEach>
void Sort(Profile& profile, std::vector<T>& table, ForEach for_each,
          std::optional<Index> first = std::nullopt) {
  std::vector<Index> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    return b != first && (a == first || table[a] < table[b]);
  });
  Rearrange(profile, table, for_each, order);
}

}  // namespace

std::optional<Error> CheckConsistent(const Profile& profile) {
  const char* reason = FindInconsistency(profile);
  if (reason == nullptr) return std::nullopt;
  return FileError(ErrorKind::kInconsistent, reason);
}

void SortLabels(std::vector<Label>& labels) {
  const auto before = [](const Label& a, const Label& b) {
    return std::pair(a.key, a.text != 0) < std::pair(b.key, b.text != 0);
  };
  // Checked first, as stable_sort allocates even for one label.
  if (!std::is_sorted(labels.begin(), labels.end(), before)) {
    std::stable_sort(labels.begin(), labels.end(), before);
  }
}

void Canonicalize(Profile& profile, Index main_mapping) {
  DropUnused(profile, profile.locations, kForEachLocation);
  DropUnused(profile, profile.functions, kForEachFunction);
  DropUnused(profile, profile.strings, kForEachString, 1);

  // Once a table is sorted, its indexes compare as its contents do.
  Sort(profile, profile.strings, kForEachString);
  Sort(profile, profile.mappings, kForEachMapping, main_mapping);
  Sort(profile, profile.functions, kForEachFunction);
  Sort(profile, profile.locations, kForEachLocation);
  std::sort(profile.comments.begin(), profile.comments.end());
  for (Sample& sample : profile.samples) SortLabels(sample.labels);
  std::sort(profile.samples.begin(), profile.samples.end());
}

}  // namespace plumbline::pprof
