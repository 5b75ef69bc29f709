#include <algorithm>
#include <map>

#include "harness/symbolize/source.h"

namespace plumbline::harness {
namespace {

// libdwfl's own lookup reads the whole table for each address.
struct SymbolTable : SymbolSource {
  struct Function {
    Extent extent;
    std::vector<const char*> names;
    bool has_global = false;  // Of its aliases, callers know that one.
  };

  [[nodiscard]] const Function* At(uint64_t address) const {
    const auto after = functions.upper_bound(address);
    if (after == functions.begin()) return nullptr;
    const Function& last = std::prev(after)->second;
    return address - last.extent.start < last.extent.size ? &last : nullptr;
  }

  std::vector<SourceFrame> FramesAt(uint64_t address) override {
    const Function* function = At(address);
    if (function == nullptr) return {};
    return {{function->names.back()}};
  }

  std::vector<std::string> SymbolsAt(uint64_t address) override {
    const Function* function = At(address);
    if (function == nullptr) return {};
    return {function->names.rbegin(), function->names.rend()};
  }

  std::optional<Extent> ExtentAt(uint64_t address) override {
    const Function* function = At(address);
    return function == nullptr ? std::nullopt : std::optional(function->extent);
  }

  std::map<uint64_t, Function> functions;
};

}  // namespace

std::unique_ptr<SymbolSource> OpenSymbolTable(Dwfl_Module* module) {
  auto table = std::make_unique<SymbolTable>();
  // Assembly may give no size. By its start: a name, and its section's end.
  std::map<uint64_t, std::pair<const char*, uint64_t>> unsized;
  bool lists_locals = false;
  for (int i = 0, count = dwfl_module_getsymtab(module); i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    GElf_Word section = 0;
    Elf* elf = nullptr;
    const char* name = dwfl_module_getsym_info(module, i, &symbol, &address,
                                               &section, &elf, nullptr);
    if (name == nullptr || symbol.st_shndx == SHN_UNDEF) continue;
    const int type = GELF_ST_TYPE(symbol.st_info);
    const int binding = GELF_ST_BIND(symbol.st_info);
    if (type != STT_FUNC && type != STT_GNU_IFUNC &&
        (type != STT_NOTYPE || binding == STB_LOCAL))
      continue;
    lists_locals |= binding == STB_LOCAL;
    if (symbol.st_size == 0 || type == STT_NOTYPE) {
      GElf_Shdr header;
      if (gelf_getshdr(elf_getscn(elf, section), &header) != nullptr &&
          (header.sh_flags & SHF_EXECINSTR) != 0 &&
          symbol.st_value - header.sh_addr < header.sh_size) {
        unsized.try_emplace(
            address, name,
            address - symbol.st_value + header.sh_addr + header.sh_size);
      }
      continue;
    }
    SymbolTable::Function& function = table->functions[address];
    function.extent = {address, std::max(function.extent.size, symbol.st_size)};
    function.names.insert(function.names.end() - (function.has_global ? 1 : 0),
                          name);
    function.has_global |= binding == STB_GLOBAL;
  }
  // Each reaches to the next function, which only a whole table is sure to
  // list.
  if (!lists_locals) unsized.clear();
  for (auto each = unsized.rbegin(); each != unsized.rend(); ++each) {
    const auto& [name, end] = each->second;
    if (table->At(each->first) == nullptr)
      table->functions[each->first] = {{each->first, end - each->first},
                                       {name}};
  }
  if (table->functions.empty()) table.reset();
  return table;
}

}  // namespace plumbline::harness
