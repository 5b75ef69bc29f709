// Steps 1 and 2 of the rule: the Lines of one PC's Location.
#ifndef DECODERS_INLINING_CHAIN_H_
#define DECODERS_INLINING_CHAIN_H_

#include <algorithm>
#include <bit>

#include "plumbline/inlining.h"

namespace plumbline::inlining::internal {

static_assert(std::has_single_bit(kMaxInlineDepth));

struct Walked {
  bool exit = false;
  std::optional<ErrorKind> fault;
};

/// Hands `take` each Line's symbol, and the PC by which a stack would list that
/// Line after the first.
Walked WalkChain(Symbolizer& symbolizer, uint64_t pc, auto take) {
  std::vector<Site> chain;
  for (std::optional<Site> site = Site{pc}; site;) {
    const std::optional<Symbol> symbol = symbolizer.Symbolize(*site);
    if (!symbol) break;
    const bool is_parent = !chain.empty();
    if (!is_parent && symbol->exit) return {.exit = true};
    // A cycle repeats for ever, so looking now and then finds it in linear
    // time.
    if (std::has_single_bit(chain.size()) &&
        std::find(chain.begin(), chain.end(), *site) != chain.end()) {
      return {.fault = ErrorKind::kParentCycle};
    }
    if (chain.size() == kMaxInlineDepth)
      return {.fault = ErrorKind::kChainTooDeep};
    if (symbol->parent) chain.push_back(*site);
    if (!is_parent || !symbol->wrapper) {
      take(*symbol, is_parent && site->depth == 0 ? std::optional(site->pc)
                                                  : std::nullopt);
    }
    site = symbol->parent;
  }
  return {};
}

}  // namespace plumbline::inlining::internal

#endif  // DECODERS_INLINING_CHAIN_H_
