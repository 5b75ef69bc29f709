#include <algorithm>
#include <map>

#include "harness/symbolize/source.h"

namespace plumbline::harness {
namespace {

// libdwfl's own lookup reads the whole table for each address.
struct SymbolTable : SymbolSource {
  struct Function {
    uint64_t size = 0;
    std::vector<const char*> names;
    const char* global = nullptr;  // Of its aliases, callers know this one.
  };

  [[nodiscard]] const Function* At(uint64_t address) const {
    const auto after = functions.upper_bound(address);
    if (after == functions.begin()) return nullptr;
    const auto& [start, function] = *std::prev(after);
    return address - start < function.size ? &function : nullptr;
  }

  std::vector<SourceFrame> FramesAt(uint64_t address) override {
    const Function* function = At(address);
    if (function == nullptr) return {};
    return {{function->global != nullptr ? function->global
                                         : function->names.back()}};
  }

  std::vector<std::string> SymbolsAt(uint64_t address) override {
    const Function* function = At(address);
    if (function == nullptr) return {};
    return {function->names.begin(), function->names.end()};
  }

  std::map<uint64_t, Function> functions;
};

}  // namespace

std::unique_ptr<SymbolSource> OpenSymbolTable(Dwfl_Module* module) {
  auto table = std::make_unique<SymbolTable>();
  for (int i = 0, count = dwfl_module_getsymtab(module); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* name = dwfl_module_getsym_info(module, i, &symbol, &address,
                                               nullptr, nullptr, nullptr);
    if (name == nullptr || symbol.st_size == 0 || symbol.st_shndx == SHN_UNDEF)
      continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    if (type != STT_FUNC && type != STT_GNU_IFUNC) continue;
    SymbolTable::Function& function = table->functions[address];
    function.size = std::max(function.size, symbol.st_size);
    function.names.push_back(name);
    if (function.global == nullptr &&
        GELF_ST_BIND(symbol.st_info) == STB_GLOBAL)
      function.global = name;
  }
  if (table->functions.empty()) table.reset();
  return table;
}

}  // namespace plumbline::harness
