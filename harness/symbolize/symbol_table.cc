#include <map>

#include "harness/symbolize/source.h"

// Without this, libiberty declares a basename() that clashes with the C
// library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace plumbline::harness {
namespace {

// libdwfl's own lookup reads the whole table for each address.
struct SymbolTable : SymbolSource {
  struct Function {
    uint64_t size;
    const char* name;
    bool global;
  };

  std::vector<SourceFrame> FramesAt(uint64_t address) override {
    const auto after = functions.upper_bound(address);
    if (after == functions.begin()) return {};
    const auto& [start, function] = *std::prev(after);
    if (address - start >= function.size) return {};
    return {{function.name}};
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
    // Of a function's aliases, callers know a global one.
    SymbolTable::Function& function = table->functions[address];
    if (!function.global) {
      function = {symbol.st_size, name,
                  GELF_ST_BIND(symbol.st_info) == STB_GLOBAL};
    }
  }
  if (table->functions.empty()) table.reset();
  return table;
}

std::string Demangle(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      cplus_demangle(symbol.c_str(), DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI),
      std::free);
  return plain ? plain.get() : symbol;
}

}  // namespace plumbline::harness
