#include "oracles/inlining/model.h"

#include <set>

namespace plumbline::oracle::inlining {
namespace {

std::optional<Refusal> AddStack(const Symbols& symbols, const Stack& stack,
                                size_t index, Profile& profile) {
  std::vector<Location> locations;
  for (size_t next = 0; next < stack.pcs.size();) {
    const uint64_t pc = stack.pcs[next++];
    if (IsExit(symbols, pc)) continue;
    const Chain chain = ChainOf(symbols, pc);
    if (!chain.fault.empty()) {
      return Refusal{index, std::string(chain.fault), next - 1};
    }
    Location& location = locations.emplace_back(Location{pc - 1});
    for (const uint64_t frame : chain.pcs) {
      location.lines.push_back(symbols.at(frame).line);
      const bool is_parent = frame != pc;
      if (is_parent && next < stack.pcs.size() && stack.pcs[next] == frame)
        ++next;
    }
  }
  const auto known = profile.counts.find(locations);
  const uint64_t before = known == profile.counts.end() ? 0 : known->second;
  if (stack.count > kLargestCount || before + stack.count > kLargestCount) {
    return Refusal{index, "count_overflow"};
  }
  profile.counts[locations] = before + stack.count;
  return std::nullopt;
}

}  // namespace

Chain ChainOf(const Symbols& symbols, uint64_t pc) {
  Chain chain;
  std::set<uint64_t> seen;
  for (std::optional<uint64_t> at = pc; at && symbols.contains(*at);
       at = symbols.at(*at).parent) {
    if (!seen.insert(*at).second) return {{}, "parent_cycle"};
    if (seen.size() > kDeepestChain) return {{}, "chain_too_deep"};
    if (*at == pc || !symbols.at(*at).wrapper) chain.pcs.push_back(*at);
  }
  return chain;
}

bool IsExit(const Symbols& symbols, uint64_t pc) {
  return symbols.contains(pc) && symbols.at(pc).exit;
}

Profile Compress(const Symbols& symbols, const std::vector<Stack>& stacks) {
  Profile profile;
  for (size_t i = 0; i < stacks.size(); ++i) {
    if (auto refusal = AddStack(symbols, stacks[i], i, profile)) {
      profile.refusals.push_back(std::move(*refusal));
    }
  }
  return profile;
}

}  // namespace plumbline::oracle::inlining
