#include <dwarf.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "harness/symbolize/go_wrappers.h"

namespace plumbline::harness {
namespace {

// Deeper than any compiler nests scopes; it bounds a damaged file.
constexpr int kMaxNesting = 1024;

// By the start of an address range: its end, and the entry that has it.
using RangeIndex = std::map<uint64_t, std::pair<uint64_t, Dwarf_Die>>;

void AddRanges(Dwarf_Die die, RangeIndex& index) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    // Linkers move the ranges of discarded code to 0.
    if (start != 0 && start < end) index[start] = {end, die};
  }
}

std::optional<Dwarf_Die> EntryAt(const RangeIndex& index, uint64_t address) {
  const auto after = index.upper_bound(address);
  if (after == index.begin()) return std::nullopt;
  const auto& [end, die] = std::prev(after)->second;
  return address < end ? std::optional(die) : std::nullopt;
}

template <typename Visit>
void ForEachChild(Dwarf_Die parent, Visit visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0;
       status = dwarf_siblingof(&child, &child)) {
    visit(child);
  }
}

// Indexes the calls that were inlined straight into `scope`.
void IndexCalls(Dwarf_Die scope, int depth, RangeIndex& calls) {
  if (depth == kMaxNesting) return;
  ForEachChild(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) AddRanges(child, calls);
    if (tag == DW_TAG_lexical_block) IndexCalls(child, depth + 1, calls);
  });
}

std::string_view OrEmpty(const char* text) {
  return text != nullptr ? text : "";
}

std::string_view TextOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  return OrEmpty(
      dwarf_formstring(dwarf_attr_integrate(&die, name, &attribute)));
}

std::string_view LinkageName(Dwarf_Die die) {
  const std::string_view name = TextOf(die, DW_AT_linkage_name);
  return name.empty() ? TextOf(die, DW_AT_MIPS_linkage_name)
                      : name;  // Before DWARF 4.
}

Dwarf_Word NumberOf(Dwarf_Die die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  dwarf_formudata(dwarf_attr(&die, name, &attribute), &value);
  return value;
}

bool IsTrampoline(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  bool flag = false;
  dwarf_formflag(dwarf_attr_integrate(&die, DW_AT_trampoline, &attribute),
                 &flag);
  return flag;
}

class DebugInformation : public SymbolSource {
 public:
  DebugInformation(Dwarf* dwarf, Dwarf_Addr bias) : bias_(bias) {
    Dwarf_Die root;
    Dwarf_Die split;
    for (Dwarf_CU* unit = nullptr;
         dwarf != nullptr && dwarf_get_units(dwarf, unit, &unit, nullptr,
                                             nullptr, &root, &split) == 0;) {
      const bool is_split =
          split.addr != nullptr && dwarf_tag(&split) == DW_TAG_compile_unit;
      AddRanges(is_split ? split : root, units_);
      roots_.push_back(is_split ? split : root);
    }
  }

  [[nodiscard]] bool empty() const { return units_.empty(); }

  std::vector<SourceFrame> FramesAt(uint64_t address) override {
    address -= bias_;
    std::optional<Dwarf_Die> unit = EntryAt(units_, address);
    if (!unit) return {};
    std::vector<Dwarf_Die> scopes;  // Outermost first.
    for (auto scope = EntryAt(FunctionsOf(*unit), address);
         scope && scopes.size() < kMaxNesting;
         scope = EntryAt(CallsOf(*scope), address)) {
      scopes.push_back(*scope);
    }

    Dwarf_Line* row = dwarf_getsrc_die(&*unit, address);
    int row_line = 0;
    dwarf_lineno(row, &row_line);
    int64_t line = row_line;
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    Dwarf_Files* files = nullptr;
    dwarf_getsrcfiles(&*unit, &files, nullptr);

    std::vector<SourceFrame> chain;
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      int start_line = 0;
      dwarf_decl_line(&*scope, &start_line);
      SourceFrame frame = {QualifiedName(*scope, 0),
                           std::string(LinkageName(*scope)),
                           PathOf(OrEmpty(file), *unit),
                           line,
                           start_line,
                           dwarf_srclang(&*unit) == DW_LANG_Go};
      frame.is_wrapper =
          IsTrampoline(*scope) || (frame.is_go && IsNamedAsGoWrapper(frame));
      frame.lacks_scopes = frame.linkage_name.empty() && IsOnlyLines(*unit);
      chain.push_back(std::move(frame));
      // An inlined call says where in its caller it was made.
      line = static_cast<int64_t>(NumberOf(*scope, DW_AT_call_line));
      file = dwarf_filesrc(files, NumberOf(*scope, DW_AT_call_file), nullptr,
                           nullptr);
    }
    // Go 1.17 leaves out some calls that it inlined into a method's wrapper.
    if (chain.size() == 1 && Contains(chain[0].name, ".(*") &&
        !chain[0].file.ends_with(kGenerated) &&
        OrEmpty(dwarf_decl_file(&scopes.front())).ends_with(kGenerated)) {
      return {};
    }
    return chain;
  }

  bool Defines(std::string_view symbol) override {
    for (const Dwarf_Die& unit : std::exchange(roots_, {})) FunctionsOf(unit);
    return defined_.contains(symbol);
  }

 private:
  // As from -g1 or -gline-tables-only. C has no scopes to leave out.
  [[nodiscard]] bool IsOnlyLines(Dwarf_Die unit) const {
    const int language = dwarf_srclang(&unit);
    return !with_scopes_.contains(unit.cu) && language != DW_LANG_C &&
           language != DW_LANG_C89 && language != DW_LANG_C99 &&
           language != DW_LANG_C11 && language != DW_LANG_Mips_Assembler;
  }

  static std::string PathOf(std::string_view file, Dwarf_Die unit) {
    const std::string_view folder = TextOf(unit, DW_AT_comp_dir);
    if (file.empty() || file.starts_with('/') || !folder.starts_with('/')) {
      return std::string(file);
    }
    return std::string(folder).append("/").append(file);
  }

  // Indexes the functions below `scope`, but not those inlined into them.
  void IndexFunctions(Dwarf_Die scope, int depth, RangeIndex& functions) {
    if (depth == kMaxNesting) return;
    ForEachChild(scope, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      const bool is_function = tag == DW_TAG_subprogram;
      if (is_function) AddRanges(child, functions);
      if (is_function && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
        const std::string_view symbol = LinkageName(child);
        defined_.insert(symbol.empty() ? TextOf(child, DW_AT_name) : symbol);
      }
      if (depth == 0 && !is_function && tag != DW_TAG_variable)
        with_scopes_.insert(child.cu);
      if (depth > 0 && (is_function || dwarf_haschildren(&child) > 0)) {
        parents_.emplace(child.addr, scope);
      }
      IndexFunctions(child, depth + 1, functions);
    });
  }

  // Each scope is indexed once, when it is first needed.
  const RangeIndex& FunctionsOf(Dwarf_Die unit) {
    const auto [entry, is_new] = scopes_.try_emplace(unit.addr);
    if (is_new) IndexFunctions(unit, 0, entry->second);
    return entry->second;
  }

  const RangeIndex& CallsOf(Dwarf_Die scope) {
    const auto [entry, is_new] = scopes_.try_emplace(scope.addr);
    if (is_new) IndexCalls(scope, 0, entry->second);
    return entry->second;
  }

  // The entry that declares a function lies inside its class or namespace.
  std::string QualifiedName(Dwarf_Die die, int depth) {
    for (const unsigned link :
         {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
      Dwarf_Attribute attribute;
      dwarf_formref_die(dwarf_attr(&die, link, &attribute), &die);
    }
    std::string name(TextOf(die, DW_AT_name));
    const int tag = dwarf_tag(&die);
    if (name.empty() && tag == DW_TAG_namespace) name = "(anonymous namespace)";
    if (name.empty() &&
        (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)) {
      name = "{unnamed type}";
    }
    Dwarf_Die unit;
    if (dwarf_diecu(&die, &unit, nullptr, nullptr) != nullptr)
      FunctionsOf(unit);
    const auto parent = parents_.find(die.addr);
    if (parent == parents_.end() || depth == kMaxNesting) return name;
    const std::string scope = QualifiedName(parent->second, depth + 1);
    return scope + (scope.empty() || name.empty() ? "" : "::") + name;
  }

  Dwarf_Addr bias_;
  RangeIndex units_;
  std::vector<Dwarf_Die> roots_;  // Until all are indexed.
  std::set<std::string_view> defined_;
  std::set<const Dwarf_CU*> with_scopes_;
  std::map<const void*, RangeIndex> scopes_;
  std::map<const void*, Dwarf_Die> parents_;  // Other than the unit.
};

}  // namespace

std::unique_ptr<SymbolSource> OpenDwarf(Dwarf* dwarf, Dwarf_Addr bias) {
  auto source = std::make_unique<DebugInformation>(dwarf, bias);
  if (source->empty()) source.reset();
  return source;
}

}  // namespace plumbline::harness
