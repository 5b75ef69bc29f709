#include <algorithm>
#include <map>

#include "decoders/inlining/chain.h"
#include "decoders/pprof/finish.h"
#include "decoders/pprof/references.h"
#include "plumbline/pprof_builder.h"

namespace plumbline::pprof {
namespace {

// What the symbolizer says of one Location.
struct Resolved {
  std::vector<Line> lines;      // Their functions count on from the profile's.
  std::vector<uint64_t> marks;  // Of the Lines after the first.
  Index twin = 0;               // The first Location that comes out the same.
  size_t reach = 0;  // How many of `lines` lead up to the last that it had.
  std::optional<Index> callers;  // The new Location for its Lines past those.
  bool exit = false;
};

struct NewFunction {
  const inlining::Function* symbol;
  std::string readable;
  inlining::Symbolizer* symbolizer;
};

class Regrouper {
 public:
  Regrouper(Profile& profile, Symbolized& counts)
      : profile_(profile),
        counts_(counts),
        resolved_(profile.locations.size()) {}

  std::optional<Error> Resolve(Index index, inlining::Symbolizer* symbolizer) {
    const Location& location = profile_.locations[index];
    Resolved& resolved = resolved_[index];
    resolved.twin = index;
    if (symbolizer == nullptr ||
        (!location.mapping && location.address == 0 && !location.lines.empty()))
      return std::nullopt;
    bool has_lines = false;
    const inlining::internal::Walked walked = inlining::internal::WalkChain(
        *symbolizer, location.address + 1,
        [&](const inlining::Symbol& symbol, std::optional<uint64_t> mark) {
          resolved.lines.push_back(
              {FunctionOf(symbol, *symbolizer), symbol.line});
          if (mark) resolved.marks.push_back(*mark);
          has_lines |=
              !symbol.file.empty() || symbol.line != 0 || symbol.parent;
        });
    if (walked.fault) {
      return Error{ErrorKind::kInconsistent, Record::kLocation, index,
                   "location " + std::to_string(index) +
                       ": its inline parents form a cycle, or go too deep"};
    }
    resolved.exit = walked.exit;
    // A name from a symbol table is no better than the Lines that are there.
    if (!has_lines && !location.lines.empty()) resolved.lines.clear();
    if (resolved.lines.empty()) {
      counts_.unknown += resolved.exit ? 0 : 1;
      return std::nullopt;
    }
    ++counts_.known;
    const size_t had = location.lines.size();
    counts_.extended += had > 0 && had < resolved.lines.size() ? 1 : 0;
    const size_t used = Align(location.lines, resolved);
    if (resolved.reach == resolved.lines.size())
      KeepCallers(location, used, *symbolizer, resolved);
    resolved.twin = first_like_
                        .try_emplace({location.mapping, location.address,
                                      location.is_folded, resolved.lines},
                                     index)
                        .first->second;
    return std::nullopt;
  }

  void Apply() {
    for (Location& each : callers_)
      profile_.locations.push_back(std::move(each));
    resolved_.resize(profile_.locations.size());
    std::vector<bool> used(resolved_.size());
    for (Sample& sample : profile_.samples) {
      Regroup(sample.locations);
      for (const Index location : sample.locations) used[location] = true;
    }
    std::vector<Location> kept;
    std::vector<Index> position(resolved_.size());
    for (Index i = 0; i < resolved_.size(); ++i) {
      const bool known = !resolved_[i].lines.empty();
      if (!used[i] && (known || resolved_[i].exit)) continue;
      position[i] = static_cast<Index>(kept.size());
      kept.push_back(std::move(profile_.locations[i]));
      if (known) kept.back().lines = std::move(resolved_[i].lines);
    }
    profile_.locations = std::move(kept);
    kForEachLocation(profile_, [&](Index& each) { each = position[each]; });
    for (auto& [symbol, readable, symbolizer] : functions_) {
      profile_.functions.push_back({AddString(profile_, std::move(readable)),
                                    AddString(profile_, symbol->name),
                                    AddString(profile_, symbol->file),
                                    symbol->start_line});
    }
  }

 private:
  Index FunctionOf(const inlining::Symbol& symbol,
                   inlining::Symbolizer& symbolizer) {
    const auto [entry, is_new] = function_ids_.try_emplace(
        {std::string(symbol.function), std::string(symbol.file),
         symbol.start_line},
        profile_.functions.size() + function_ids_.size());
    if (is_new)
      functions_.push_back({&entry->first,
                            symbolizer.ReadableName(entry->first.name),
                            &symbolizer});
    return entry->second;
  }

  [[nodiscard]] bool Names(const Line& old, std::string_view function,
                           inlining::Symbolizer& symbolizer) const {
    const Function& given = profile_.functions[old.function];
    const std::string& name =
        profile_
            .strings[profile_.strings[given.name].empty() ? given.system_name
                                                          : given.name];
    return !name.empty() && symbolizer.Spells(name, function);
  }

  bool SameFunction(const Line& old, const Line& line) {
    const auto [entry, is_new] =
        same_.try_emplace({old.function, line.function});
    const NewFunction& function =
        functions_[line.function - profile_.functions.size()];
    if (is_new)
      entry->second = Names(old, function.symbol->name, *function.symbolizer);
    return entry->second;
  }

  // Finds the true Lines among the old ones, in order, and keeps their columns.
  // Gives how many old Lines lead up to the last that was found.
  size_t Align(const std::vector<Line>& old, Resolved& resolved) {
    size_t used = 0;
    for (size_t i = 0; i < resolved.lines.size(); ++i) {
      Line& line = resolved.lines[i];
      // An alias has another name, but the same place and line.
      const bool in_place = used == i && old.size() == resolved.lines.size() &&
                            old[i].line == line.line;
      size_t at = used;
      while (!in_place && at < old.size() && !SameFunction(old[at], line)) ++at;
      if (at == old.size()) continue;
      if (old[at].line == line.line) line.column = old[at].column;
      used = at + 1;
      resolved.reach = i + 1;
    }
    return used;
  }

  // Old Lines after the chain's last are its wrappers, and then real callers.
  void KeepCallers(const Location& location, size_t used,
                   inlining::Symbolizer& symbolizer, Resolved& resolved) {
    const std::vector<Line>& old = location.lines;
    std::optional<inlining::Site> site = inlining::Site{location.address + 1};
    for (size_t lines = 0; site && used < old.size();) {
      const std::optional<inlining::Symbol> symbol =
          symbolizer.Symbolize(*site);
      if (!symbol) break;
      site = symbol->parent;
      if (lines == 0 || !symbol->wrapper) {
        ++lines;
      } else if (lines == resolved.lines.size() &&
                 Names(old[used], std::string(symbol->function), symbolizer)) {
        ++used;
      }
    }
    if (used == old.size()) return;
    ++counts_.shortened;
    resolved.callers = static_cast<Index>(resolved_.size() + callers_.size());
    callers_.push_back(
        {.lines = {old.begin() + static_cast<ptrdiff_t>(used), old.end()}});
  }

  // Without marks, a tool that gives each inlined frame a Location repeats the
  // address or leaves it out. Then only the Lines show what is a parent.
  bool Continues(Index first, size_t reach, Index next) {
    const std::vector<Line>& chain = resolved_[first].lines;
    const Location& at = profile_.locations[first];
    const Location& caller = profile_.locations[next];
    return reach > 0 && !caller.lines.empty() &&
           caller.lines.size() <= chain.size() - reach &&
           (caller.address == 0 ||
            (caller.address == at.address && caller.mapping == at.mapping)) &&
           std::equal(caller.lines.begin(), caller.lines.end(),
                      chain.begin() + static_cast<ptrdiff_t>(reach),
                      [&](const Line& old, const Line& line) {
                        return (old.line == line.line || old.line == 0) &&
                               SameFunction(old, line);
                      });
  }

  // Step 3 of the rule. A Location already stands for one frame for each of its
  // old Lines, so only the marks after those can follow it.
  void Regroup(std::vector<Index>& stack) {
    const auto frames = [&](Index location) {
      return std::max<size_t>(1, profile_.locations[location].lines.size());
    };
    std::vector<Index> regrouped;
    for (size_t next = 0; next < stack.size();) {
      const Index first = stack[next++];
      const Resolved& resolved = resolved_[first];
      size_t reach = resolved.reach;
      while (next < stack.size() && Continues(first, reach, stack[next]))
        reach += frames(stack[next++]);
      for (size_t mark = frames(first) - 1 + reach - resolved.reach;
           mark < resolved.marks.size() && next < stack.size();) {
        const Location& caller = profile_.locations[stack[next]];
        const bool follows =
            caller.mapping == profile_.locations[first].mapping &&
            caller.address + 1 == resolved.marks[mark];
        mark += follows ? frames(stack[next++]) : 1;
      }
      if (!resolved.exit) regrouped.push_back(resolved.twin);
      if (const auto callers = resolved_[stack[next - 1]].callers)
        regrouped.push_back(*callers);
    }
    stack = std::move(regrouped);
  }

  Profile& profile_;
  Symbolized& counts_;
  std::vector<Resolved> resolved_;
  std::vector<Location> callers_;
  std::map<Location, Index> first_like_;
  std::map<inlining::Function, Index> function_ids_;
  std::vector<NewFunction> functions_;
  std::map<std::pair<Index, Index>, bool> same_;  // An old Function, and a new.
};

}  // namespace

std::optional<Error> Symbolize(Profile& profile,
                               const SymbolizerOf& symbolizer_of,
                               Symbolized& counts) {
  counts = {};
  if (auto error = CheckConsistent(profile)) return error;
  Regrouper regrouper(profile, counts);
  std::vector<bool> chosen(profile.mappings.size());
  for (Index i = 0; i < profile.locations.size(); ++i) {
    const std::optional<Index> mapping = profile.locations[i].mapping;
    inlining::Symbolizer* symbolizer = symbolizer_of(mapping);
    if (mapping) chosen[*mapping] = symbolizer != nullptr;
    if (auto error = regrouper.Resolve(i, symbolizer)) return error;
  }
  regrouper.Apply();
  SetFlags(profile, chosen);
  Pool(profile);
  return std::nullopt;
}

}  // namespace plumbline::pprof
