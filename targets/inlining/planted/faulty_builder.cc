// A builder that caches Locations by first PC, as Go's does, and that is right
// until it is given one of the faults that Go's has had.
#include <algorithm>

#include "targets/inlining/ours.h"

namespace plumbline::targets::inlining {
namespace {

using oracle::inlining::Line;
using Pcs = std::span<const uint64_t>;

enum Fault : FaultSet {
  kCachedMarkSplits = 1U << 0,
  kRecursionDuplicated = 1U << 1,
  kCutGroupCached = 1U << 2,
  kGenericsByShortName = 1U << 3,
  kWrapperRecursionMerged = 1U << 4,
  kSelfInliningSplit = 1U << 5,
  kFunctionKeyedByName = 1U << 6,
  kUnexpandedLeaf = 1U << 7,
};

std::string_view ShortName(std::string_view name) {
  return name.substr(0, name.find('['));
}

class Builder {
 public:
  Builder(FaultSet faults, const Symbols& symbols)
      : faults_(faults), symbols_(symbols) {}

  std::vector<Location> Compress(std::vector<uint64_t> pcs) {
    // As Go does, it gives a stack that was cut the rest of its last marks.
    if (!pcs.empty() && !Has(kCutGroupCached)) {
      const std::vector<uint64_t> chain = ChainOf(symbols_, pcs.back()).pcs;
      for (size_t i = 1; i < chain.size(); ++i) pcs.push_back(chain[i]);
    }
    std::vector<Location> locations;
    for (Pcs stack = pcs; !stack.empty();) {
      size_t taken = 1;
      if (!oracle::inlining::IsExit(symbols_, stack[0])) {
        const bool cached = groups_.contains(stack[0]);
        if (!cached) groups_.emplace(stack[0], NewGroup(stack));
        const std::vector<uint64_t>& group = groups_.at(stack[0]);
        Location& location = locations.emplace_back(Location{stack[0] - 1});
        for (const uint64_t pc : group) location.lines.push_back(LineOf(pc));
        taken = EntriesTaken(group, stack, cached);
      }
      stack = stack.subspan(taken);
    }
    return locations;
  }

 private:
  [[nodiscard]] bool Has(Fault fault) const { return (faults_ & fault) != 0; }

  [[nodiscard]] bool Splits(uint64_t inner, uint64_t outer) const {
    const std::string& a = symbols_.at(inner).line.function;
    const std::string& b = symbols_.at(outer).line.function;
    return (Has(kCachedMarkSplits) && groups_.contains(outer)) ||
           (Has(kSelfInliningSplit) && a == b) ||
           (Has(kGenericsByShortName) && a != b &&
            ShortName(a) == ShortName(b));
  }

  [[nodiscard]] std::vector<uint64_t> NewGroup(Pcs stack) const {
    std::vector<uint64_t> group = ChainOf(symbols_, stack[0]).pcs;
    for (size_t i = 1; i < group.size(); ++i) {
      if (Splits(group[i - 1], group[i])) group.resize(i);
    }
    if (Has(kCutGroupCached) && stack.size() < group.size()) {
      group.resize(stack.size());
    }
    // With its wrapper left out, a group does not look finished.
    size_t merged = 0;
    while (Has(kWrapperRecursionMerged) && group.size() > 1 &&
           symbols_.at(group.back()).parent &&
           Recurses(group, stack.subspan(merged)))
      merged += group.size();
    if (merged > 0)
      group.assign(stack.data(), stack.data() + merged + group.size());
    return group;
  }

  static bool Recurses(Pcs group, Pcs stack) {
    return stack.size() >= 2 * group.size() &&
           std::equal(group.begin(), group.end(), stack.data()) &&
           std::equal(group.begin(), group.end(), stack.data() + group.size());
  }

  [[nodiscard]] size_t EntriesTaken(Pcs group, Pcs stack, bool cached) const {
    if (cached && Has(kUnexpandedLeaf)) {
      return std::clamp<size_t>(group.size(), 1, stack.size());
    }
    if (Has(kRecursionDuplicated) && Recurses(group, stack)) return 1;
    size_t taken = 1;
    for (size_t i = 1; i < group.size(); ++i) {
      if (taken < stack.size() && stack[taken] == group[i]) ++taken;
    }
    return taken;
  }

  Line LineOf(uint64_t pc) {
    Line line = symbols_.at(pc).line;
    if (Has(kFunctionKeyedByName)) {
      line.file = files_.try_emplace(line.function, line.file).first->second;
    }
    return line;
  }

  FaultSet faults_;
  const Symbols& symbols_;
  std::map<uint64_t, std::vector<uint64_t>> groups_;
  std::map<std::string, std::string> files_;
};

}  // namespace

const std::vector<PlantedBug>& PlantedBugs() {
  constexpr const char* kTarget = "inlining_structured";
  static const std::vector<PlantedBug> bugs = {
      {"cached_mark_splits",
       "a mark sampled as a leaf is cached, and later splits a group "
       "(golang/go 50996)",
       kTarget, kCachedMarkSplits},
      {"recursion_duplicated",
       "frames of a recursive inlined call are duplicated (golang/go 51567)",
       kTarget, kRecursionDuplicated},
      {"cut_group_cached",
       "a group cut by the stack's end is cached short (golang/go 37446)",
       kTarget, kCutGroupCached},
      {"generics_by_short_name",
       "generic instances are confused by their short name (golang/go 64528)",
       kTarget, kGenericsByShortName},
      {"wrapper_recursion_merged",
       "recursion through an omitted wrapper merges physical frames", kTarget,
       kWrapperRecursionMerged},
      {"self_inlining_split", "a function inlined into itself is split",
       kTarget, kSelfInliningSplit},
      {"function_keyed_by_name",
       "a Function's file is the first that was seen, under //line", kTarget,
       kFunctionKeyedByName},
      {"unexpanded_leaf",
       "a cached group skips entries that the stack lacks (golang/go 70529)",
       kTarget, kUnexpandedLeaf}};
  return bugs;
}

Implementation FaultyBuilder(const Planting& planted) {
  const FaultSet faults = FaultsIn<Fault>(PlantedBugs(), planted);
  return [faults](const Symbols& symbols, const std::vector<Stack>& stacks) {
    Builder builder(faults, symbols);
    Profile profile;
    for (const Stack& stack : stacks) {
      profile.counts[builder.Compress(stack.pcs)] += stack.count;
    }
    return profile;
  };
}

}  // namespace plumbline::targets::inlining
