// The lookup behind both APIs, which store frames in different ways.
#ifndef DECODERS_PCLNTAB_LOOKUP_H_
#define DECODERS_PCLNTAB_LOOKUP_H_

#include "decoders/pclntab/index.h"

namespace plumbline::pclntab::internal {

struct Tables {
  Chain Lookup(uint64_t address, auto take) const {
    Chain chain;
    const uint64_t offset = address - module.first_address;
    if (index && offset < module.starts.back()) {
      chain.depth = index->Walk(module, static_cast<uint32_t>(offset), take);
      if (chain.depth > 0) return chain;
    }
    const std::optional<size_t> found = module.FunctionAt(address);
    Function function(module, chain.error);
    if (found && function.Open(*found)) {
      chain.depth = function.Walk(address, take);
    }
    return chain;
  }

  Module module;
  std::optional<Index> index;
};

}  // namespace plumbline::pclntab::internal

#endif  // DECODERS_PCLNTAB_LOOKUP_H_
