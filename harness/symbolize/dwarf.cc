#include <dwarf.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "harness/symbolize/go_wrappers.h"
#include "harness/symbolize/names.h"
#include "harness/symbolize/unit_lines.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

// Deeper than any compiler nests scopes; it bounds a damaged file.
constexpr int kMaxNesting = 1024;

using Entries = RangeIndex<Dwarf_Die>;

// Gives the start of the first range that was kept, or else 0.
template <typename T>
uint64_t AddRanges(Dwarf_Die die, T value,
                   std::vector<typename RangeIndex<T>::Range>& ranges) {
  const size_t first = ranges.size();
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0;
       (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    // Linkers move the ranges of dropped code to 0.
    if (start != 0 && start < end) ranges.push_back({start, end, value});
  }
  return first < ranges.size() ? ranges[first].start : 0;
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
void IndexCalls(Dwarf_Die scope, int depth,
                std::vector<Entries::Range>& calls) {
  if (depth == kMaxNesting) return;
  ForEachChild(scope, [&](Dwarf_Die child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_inlined_subroutine) AddRanges(child, child, calls);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
        tag == DW_TAG_catch_block)
      IndexCalls(child, depth + 1, calls);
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

std::string_view SymbolOf(Dwarf_Die die) {
  const std::string_view symbol = LinkageName(die);
  return symbol.empty() ? TextOf(die, DW_AT_name) : symbol;
}

bool IsTrampoline(Dwarf_Die die) {
  Dwarf_Attribute attribute;
  bool flag = false;
  dwarf_formflag(dwarf_attr_integrate(&die, DW_AT_trampoline, &attribute),
                 &flag);
  return flag;
}

bool HasPlainNames(Dwarf_Die unit) {
  const int language = dwarf_srclang(&unit);
  return language == DW_LANG_C || language == DW_LANG_C89 ||
         language == DW_LANG_C99 || language == DW_LANG_C11 ||
         language == DW_LANG_Mips_Assembler;
}

// The entry that declares a function lies inside its class or namespace.
Dwarf_Die DeclarationOf(Dwarf_Die die) {
  for (const unsigned link :
       {DW_AT_abstract_origin, DW_AT_abstract_origin, DW_AT_specification}) {
    Dwarf_Attribute attribute;
    dwarf_formref_die(dwarf_attr(&die, link, &attribute), &die);
  }
  return die;
}

// A unit is read when an address in it is first asked for.
class DebugInformation : public SymbolSource {
 public:
  DebugInformation(Dwarf* dwarf, Dwarf_Addr bias, SymbolsAtAddress symbols_at)
      : bias_(bias), symbols_at_(std::move(symbols_at)) {
    Dwarf_Die root;
    Dwarf_Die split;
    for (Dwarf_CU* unit = nullptr;
         dwarf != nullptr && dwarf_get_units(dwarf, unit, &unit, nullptr,
                                             nullptr, &root, &split) == 0;) {
      const bool is_split =
          split.addr != nullptr && dwarf_tag(&split) == DW_TAG_compile_unit;
      units_.push_back({is_split ? split : root, root});
    }
    // Of an inline function's copies, the linker keeps the first unit's.
    std::vector<RangeIndex<Unit*>::Range> ranges;
    for (auto unit = units_.rbegin(); unit != units_.rend(); ++unit)
      AddRanges(unit->skeleton, &*unit, ranges);
    by_address_ = RangeIndex<Unit*>(std::move(ranges));
  }

  [[nodiscard]] bool empty() const { return by_address_.empty(); }

  std::vector<SourceFrame> FramesAt(uint64_t address) override {
    address -= bias_;
    const auto units = by_address_.At(address);
    for (Unit* const* unit : units) {
      const auto functions = Read(**unit).functions.At(address);
      if (!functions.empty())
        return ChainAt(address, Choose(functions, address), **unit);
    }
    for (Unit* const* unit : units) {
      if (const LineRow* row = (*unit)->lines->At(address, nullptr))
        return WithNoEntry(address, *row, **unit);
    }
    return {};
  }

  bool Defines(std::string_view symbol) override {
    if (!std::exchange(all_indexed_, true)) {
      for (const Unit& unit : units_) FunctionsOf(unit.die);
    }
    return defined_.contains(symbol);
  }

 private:
  struct Unit {
    Dwarf_Die die;
    Dwarf_Die skeleton;  // The same, unless the unit is split.
    std::optional<UnitLines> lines;
    Entries functions;
  };

  Unit& Read(Unit& unit) {
    if (unit.lines) return unit;
    const UnitLines& lines = unit.lines.emplace(unit.skeleton);
    std::vector<Entries::Range> ranges;
    for (const Dwarf_Die& function : FunctionsOf(unit.die)) {
      const size_t before = ranges.size();
      const uint64_t entry = AddRanges(function, function, ranges);
      if (entry == 0) continue;
      if (lines.WasDropped(function, entry)) {
        ranges.resize(before);
      } else {
        bodies_.try_emplace({unit.die.cu, DeclarationOf(function).addr},
                            function);
      }
    }
    // Of folded functions, the first has the first rows.
    std::reverse(ranges.begin(), ranges.end());
    unit.functions = Entries(std::move(ranges));
    return unit;
  }

  // Of folded functions, one that the symbol table still lists.
  Dwarf_Die Choose(const std::vector<const Dwarf_Die*>& functions,
                   uint64_t address) {
    if (functions.size() == 1) return *functions[0];
    std::set<std::string, std::less<>> listed;
    for (const std::string& symbol : symbols_at_(address + bias_))
      listed.insert(SourceSymbol(symbol));
    for (const Dwarf_Die* each : functions) {
      if (listed.contains(SymbolOf(*each))) return *each;
    }
    return *functions[0];
  }

  std::vector<SourceFrame> ChainAt(uint64_t address, Dwarf_Die function,
                                   Unit& unit) {
    std::vector<Dwarf_Die> scopes = {function};  // Outermost first.
    while (scopes.size() < kMaxNesting) {
      const auto calls = CallsOf(scopes.back()).At(address);
      if (calls.empty()) break;
      scopes.push_back(*calls[0]);
    }
    const LineRow* row = unit.lines->At(address, &function);
    Dwarf_Word line = row != nullptr ? row->line : 0;
    std::string_view file = row != nullptr ? unit.lines->File(row->file) : "";

    std::vector<SourceFrame> chain;
    for (auto scope = scopes.rbegin(); scope != scopes.rend(); ++scope) {
      SourceFrame frame = Named(*scope, unit.die);
      frame.file = PathOf(file, unit.skeleton);
      frame.line = static_cast<int64_t>(line);
      frame.is_wrapper =
          IsTrampoline(*scope) || (frame.is_go && IsNamedAsGoWrapper(frame));
      chain.push_back(std::move(frame));
      // An inlined call says where in its caller it was made.
      line = NumberOf(*scope, DW_AT_call_line);
      file = dwarf_hasattr(&*scope, DW_AT_call_file) != 0
                 ? unit.lines->File(NumberOf(*scope, DW_AT_call_file))
                 : "";
    }
    // Go 1.17 leaves out some calls that it inlined into a method's wrapper.
    if (chain.size() == 1 && Contains(chain[0].name, ".(*") &&
        !chain[0].file.ends_with(kGenerated) &&
        DeclaredFile(function).ends_with(kGenerated)) {
      return {};
    }
    return chain;
  }

  // As those of a template's instances do. A linker may take a folded function
  // out of its unit's ranges, so this reads the rows of every unit.
  bool FoldedRowsAgree(uint64_t address) {
    if (all_rows_.empty()) {
      std::vector<decltype(all_rows_)::Range> ranges;
      for (Unit& unit : units_) {
        for (const auto& each : Read(unit).lines->sequences().ranges())
          ranges.push_back({each.start, each.end, {&*unit.lines, &each.value}});
      }
      all_rows_ = decltype(all_rows_)(std::move(ranges));
    }
    const auto sequences = all_rows_.At(address);
    std::set<std::pair<std::string_view, uint32_t>> places;
    for (const auto* each : sequences) {
      if (const LineRow* row = RowAt(*each->second, address))
        places.emplace(each->first->File(row->file), row->line);
    }
    return sequences.size() > 1 && places.size() == 1;
  }

  // Assembly, a function with no inlined call under -gline-tables-only, and one
  // that gcc found equal to another all have rows, but no entry with addresses.
  std::vector<SourceFrame> WithNoEntry(uint64_t address, const LineRow& row,
                                       Unit& unit) {
    // Without its .dwo file, the row may be that of an unknown inlined call.
    if (dwarf_hasattr(&unit.die, DW_AT_dwo_name) != 0 ||
        dwarf_hasattr(&unit.die, DW_AT_GNU_dwo_name) != 0 ||
        dwarf_srclang(&unit.die) == DW_LANG_Go)
      return {};
    std::vector<std::string> symbols = symbols_at_(address + bias_);
    if (!NameOneFunction(symbols) &&
        dwarf_srclang(&unit.die) != DW_LANG_Mips_Assembler) {
      // They may be folded, and then the row is that of just one of them.
      std::set<std::string_view> defined;
      for (const Dwarf_Die& each : FunctionsOf(unit.die))
        defined.insert(SymbolOf(each));
      std::vector<std::string> own = symbols;
      std::erase_if(own,
                    [&](const auto& each) { return !defined.contains(each); });
      if (own.size() == 1) {
        symbols = own;
      } else if (!FoldedRowsAgree(address)) {
        return {};
      }
    }
    if (symbols.empty()) return {};
    const std::string symbol = SourceSymbol(symbols[0]);
    const std::string name = Demangle(symbol);
    return {{name, name == symbol ? "" : symbol,
             PathOf(unit.lines->File(row.file), unit.skeleton), row.line}};
  }

  // Whether a linker gave the code of `function` to another one too. An inline
  // function's copies in other units are no others.
  bool IsShared(Dwarf_Die function, uint64_t entry) {
    for (Unit* const* unit : by_address_.At(entry)) {
      for (const Dwarf_Die* other : Read(**unit).functions.At(entry)) {
        if (other->cu == function.cu ? other->addr != function.addr
                                     : SymbolOf(*other) != SymbolOf(function))
          return true;
      }
    }
    return false;
  }

  // An inlined call gets the symbol of its function's whole copy, if any.
  std::string MangledSymbol(Dwarf_Die scope, Dwarf_Die unit,
                            const SourceFrame& frame) {
    const bool is_inlined = dwarf_tag(&scope) == DW_TAG_inlined_subroutine;
    if (is_inlined) {
      const auto body = bodies_.find({unit.cu, DeclarationOf(scope).addr});
      if (body == bodies_.end()) return "";
      scope = body->second;
    }
    std::vector<Entries::Range> ranges;
    const uint64_t entry = AddRanges(scope, scope, ranges);
    std::vector<std::string> symbols = symbols_at_(entry + bias_);
    const bool is_folded = !NameOneFunction(symbols) || IsShared(scope, entry);
    if (is_folded && is_inlined) return "";
    // CompareName takes any two destructors with no scopes to be alike.
    const std::string_view name = TextOf(scope, DW_AT_name);
    std::erase_if(symbols, [&](const std::string& each) {
      return !(each.starts_with("_Z") || each.starts_with("_R")) ||
             (is_folded &&
              (CompareName(each, frame) == Match::kNo ||
               (name.starts_with('~') &&
                !Contains(Demangle(each), std::string(name) + "("))));
    });
    return !symbols.empty() && NameOneFunction(symbols)
               ? SourceSymbol(symbols[0])
               : "";
  }

  SourceFrame Named(Dwarf_Die scope, Dwarf_Die unit) {
    const auto [known, is_new] = named_.try_emplace(scope.addr);
    SourceFrame& frame = known->second;
    if (!is_new) return frame;
    int start_line = 0;
    dwarf_decl_line(&scope, &start_line);
    frame = {.name = QualifiedName(scope, false, 0),
             .linkage_name = std::string(LinkageName(scope)),
             .start_line = start_line,
             .is_go = dwarf_srclang(&unit) == DW_LANG_Go};
    if (!frame.linkage_name.empty() || frame.is_go || HasPlainNames(unit))
      return frame;
    // As from -g1 or -gline-tables-only.
    frame.lacks_scopes = !with_scopes_.contains(unit.cu);
    frame.linkage_name = MangledSymbol(scope, unit, frame);
    if (frame.linkage_name.empty()) {
      frame.distinct_name = QualifiedName(scope, true, 0);
    } else {
      frame.lacks_scopes = false;
    }
    return frame;
  }

  static std::string PathOf(std::string_view file, Dwarf_Die unit) {
    const std::string_view folder = TextOf(unit, DW_AT_comp_dir);
    if (file.empty() || file.starts_with('/') || !folder.starts_with('/')) {
      return std::string(file);
    }
    return std::string(folder).append("/").append(file);
  }

  // Lists the functions below `scope`, but not those inlined into them.
  void IndexFunctions(Dwarf_Die scope, int depth,
                      std::vector<Dwarf_Die>& functions) {
    if (depth == kMaxNesting) return;
    ForEachChild(scope, [&](Dwarf_Die child) {
      const int tag = dwarf_tag(&child);
      const bool is_function = tag == DW_TAG_subprogram;
      if (is_function && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
        functions.push_back(child);
        defined_.insert(SymbolOf(child));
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
  const std::vector<Dwarf_Die>& FunctionsOf(Dwarf_Die unit) {
    const auto [entry, is_new] = functions_.try_emplace(unit.addr);
    if (is_new) IndexFunctions(unit, 0, entry->second);
    return entry->second;
  }

  const Entries& CallsOf(Dwarf_Die scope) {
    const auto [entry, is_new] = calls_.try_emplace(scope.addr);
    if (is_new) {
      std::vector<Entries::Range> ranges;
      IndexCalls(scope, 0, ranges);
      entry->second = Entries(std::move(ranges));
    }
    return entry->second;
  }

  bool IsOverloaded(std::string_view name, Dwarf_Die scope) {
    const bool is_new = !members_.contains(scope.addr);
    std::map<std::string_view, int>& counts = members_[scope.addr];
    if (is_new) {
      ForEachChild(scope, [&](Dwarf_Die child) {
        if (dwarf_tag(&child) == DW_TAG_subprogram &&
            DeclarationOf(child).addr == child.addr)
          ++counts[TextOf(child, DW_AT_name)];
      });
    }
    return counts[name] > 1;
  }

  // With `places`, a lambda or an overload is told from others by where it is.
  std::string QualifiedName(Dwarf_Die die, bool places, int depth) {
    die = DeclarationOf(die);
    Dwarf_Die unit;
    if (dwarf_diecu(&die, &unit, nullptr, nullptr) == nullptr) return "";
    FunctionsOf(unit);
    const auto parent = parents_.find(die.addr);
    const auto place = [&]() -> std::string {
      const Dwarf_Word line = NumberOf(die, DW_AT_decl_line);
      if (!places || line == 0) return "";
      return Format("@{}:{}", line, NumberOf(die, DW_AT_decl_column));
    };
    std::string name(TextOf(die, DW_AT_name));
    const int tag = dwarf_tag(&die);
    if (name.empty() && tag == DW_TAG_namespace) name = "(anonymous namespace)";
    if (name.empty() &&
        (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)) {
      name = "{unnamed type" + place() + "}";
    } else if (places && tag == DW_TAG_subprogram &&
               IsOverloaded(TextOf(die, DW_AT_name),
                            parent == parents_.end() ? unit : parent->second)) {
      name += place();
    }
    if (parent == parents_.end() || depth == kMaxNesting) return name;
    const std::string scope = QualifiedName(parent->second, places, depth + 1);
    return scope + (scope.empty() || name.empty() ? "" : "::") + name;
  }

  Dwarf_Addr bias_;
  SymbolsAtAddress symbols_at_;
  std::vector<Unit> units_;
  RangeIndex<Unit*> by_address_;
  RangeIndex<std::pair<const UnitLines*, const std::vector<LineRow>*>>
      all_rows_;
  bool all_indexed_ = false;
  std::set<std::string_view> defined_;
  std::set<const Dwarf_CU*> with_scopes_;
  // By a unit and a function's declaration: the entry of its code there.
  std::map<std::pair<const Dwarf_CU*, const void*>, Dwarf_Die> bodies_;
  // The rest are by the address of an entry.
  std::map<const void*, std::vector<Dwarf_Die>> functions_;
  std::map<const void*, Entries> calls_;
  std::map<const void*, SourceFrame> named_;
  std::map<const void*, std::map<std::string_view, int>> members_;
  std::map<const void*, Dwarf_Die> parents_;  // Other than the unit.
};

}  // namespace

std::unique_ptr<SymbolSource> OpenDwarf(Dwarf* dwarf, Dwarf_Addr bias,
                                        SymbolsAtAddress symbols_at) {
  auto source =
      std::make_unique<DebugInformation>(dwarf, bias, std::move(symbols_at));
  if (source->empty()) source.reset();
  return source;
}

}  // namespace plumbline::harness
