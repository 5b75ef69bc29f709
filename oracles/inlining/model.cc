#include "oracles/inlining/model.h"

#include <algorithm>

namespace plumbline::oracle::inlining {
namespace {

std::optional<Refusal> AddStack(const Symbols& symbols, const Stack& stack,
                                size_t index, Profile& profile) {
  std::vector<Location> locations;
  locations.reserve(stack.pcs.size());
  for (size_t next = 0; next < stack.pcs.size();) {
    const uint64_t pc = stack.pcs[next++];
    if (IsExit(symbols, pc)) continue;
    const Chain chain = ChainOf(symbols, pc);
    if (!chain.fault.empty()) {
      return Refusal{index, std::string(chain.fault), next - 1};
    }
    Location& location = locations.emplace_back(Location{pc - 1});
    location.lines.reserve(chain.pcs.size());
    for (const uint64_t frame : chain.pcs) {
      location.lines.push_back(symbols.at(frame).line);
      const bool is_parent = frame != pc;
      if (is_parent && next < stack.pcs.size() && stack.pcs[next] == frame)
        ++next;
    }
  }
  if (stack.count > kLargestCount) return Refusal{index, "count_overflow"};
  uint64_t& count = profile.counts[std::move(locations)];
  if (count + stack.count > kLargestCount)
    return Refusal{index, "count_overflow"};
  count += stack.count;
  return std::nullopt;
}

}  // namespace

Chain ChainOf(const Symbols& symbols, uint64_t pc) {
  std::vector<uint64_t> pcs;
  pcs.reserve(8);  // Under a sanitizer, growing is slow.
  for (std::optional<uint64_t> at = pc; at && symbols.contains(*at);
       at = symbols.at(*at).parent) {
    // A cycle goes on until it is too deep, or has more steps than symbols.
    if (pcs.size() == std::min(symbols.size(), kDeepestChain)) {
      return {
          {},
          std::ranges::count(pcs, *at) > 0 ? "parent_cycle" : "chain_too_deep"};
    }
    pcs.push_back(*at);
  }
  std::erase_if(
      pcs, [&](uint64_t at) { return at != pc && symbols.at(at).wrapper; });
  return {std::move(pcs)};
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
