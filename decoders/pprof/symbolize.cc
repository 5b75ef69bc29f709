#include <map>

#include "decoders/inlining/chain.h"
#include "decoders/pprof/finish.h"
#include "decoders/pprof/references.h"
#include "decoders/pprof/string_pool.h"
#include "plumbline/pprof_builder.h"

namespace plumbline::pprof {
namespace {

// What the symbolizer says of one Location.
struct Resolved {
  std::vector<Line> lines;      // Their functions count on from the profile's.
  std::vector<uint64_t> marks;  // Of the Lines after the first.
  Index twin = 0;               // The first Location with this address.
  bool exit = false;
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
    if (symbolizer == nullptr) return std::nullopt;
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
    counts_.shortened += had > resolved.lines.size() ? 1 : 0;
    resolved.twin =
        first_at_.try_emplace({location.mapping, location.address}, index)
            .first->second;
    return std::nullopt;
  }

  void Apply() {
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
    KeepFunctionsInUse();
  }

 private:
  Index FunctionOf(const inlining::Symbol& symbol,
                   inlining::Symbolizer& symbolizer) {
    const auto [entry, is_new] = function_ids_.try_emplace(
        {std::string(symbol.function), std::string(symbol.file),
         symbol.start_line},
        profile_.functions.size() + function_ids_.size());
    if (is_new)
      functions_.emplace_back(&entry->first,
                              symbolizer.ReadableName(entry->first.name));
    return entry->second;
  }

  // Step 3 of the rule. A Location already stands for one frame for each of its
  // old Lines, so only the marks after those can follow it.
  void Regroup(std::vector<Index>& stack) const {
    const auto frames = [&](Index location) {
      return std::max<size_t>(1, profile_.locations[location].lines.size());
    };
    size_t depth = 0;
    for (size_t next = 0; next < stack.size();) {
      const Index first = stack[next++];
      const Resolved& resolved = resolved_[first];
      for (size_t mark = frames(first) - 1;
           mark < resolved.marks.size() && next < stack.size();) {
        const Location& caller = profile_.locations[stack[next]];
        const bool follows =
            caller.mapping == profile_.locations[first].mapping &&
            caller.address + 1 == resolved.marks[mark];
        mark += follows ? frames(stack[next++]) : 1;
      }
      if (!resolved.exit) stack[depth++] = resolved.twin;
    }
    stack.resize(depth);
  }

  void KeepFunctionsInUse() {
    std::vector<Function> all = std::move(profile_.functions);
    for (auto& [function, readable] : functions_) {
      all.push_back({AddString(profile_, std::move(readable)),
                     AddString(profile_, function->name),
                     AddString(profile_, function->file),
                     function->start_line});
    }
    profile_.functions.clear();
    std::vector<Index> position(all.size(), kUnseen);
    kForEachFunction(profile_, [&](Index& each) {
      if (position[each] == kUnseen) {
        position[each] = static_cast<Index>(profile_.functions.size());
        profile_.functions.push_back(all[each]);
      }
      each = position[each];
    });
  }

  Profile& profile_;
  Symbolized& counts_;
  std::vector<Resolved> resolved_;
  std::map<std::pair<std::optional<Index>, uint64_t>, Index> first_at_;
  std::map<inlining::Function, Index> function_ids_;
  std::vector<std::pair<const inlining::Function*, std::string>> functions_;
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
  PoolStrings(profile);
  return std::nullopt;
}

}  // namespace plumbline::pprof
