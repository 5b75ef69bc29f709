#include "targets/inlining/ours.h"

#include <algorithm>
#include <array>
#include <utility>

namespace plumbline::targets::inlining {
namespace {

namespace decoder = plumbline::inlining;

/// Answers as DWARF does, by PC and depth, and tells mappings apart.
class MarklessSymbolizer : public TableSymbolizer {
 public:
  using TableSymbolizer::TableSymbolizer;

  std::optional<decoder::Symbol> Symbolize(decoder::Site site) override {
    // The builder goes up a chain in order.
    if (site.depth == 0) next_ = site;
    std::optional<decoder::Symbol> symbol = TableSymbolizer::Symbolize(next_);
    if (symbol && symbol->parent) {
      next_ = *symbol->parent;
      symbol->parent = decoder::Site{site.pc, site.depth + 1};
    }
    return symbol;
  }

  uint64_t MappingOf(uint64_t pc) override { return (pc - 1) >> 40; }

 private:
  decoder::Site next_;
};

template <typename T, typename Key>
bool Ascends(const std::vector<T>& items, Key key) {
  return std::ranges::adjacent_find(items, std::greater_equal(), key) ==
         items.end();
}

bool IsCanonical(const decoder::Profile& profile) {
  std::vector<bool> function_used(profile.functions.size());
  std::vector<bool> location_used(profile.locations.size());
  for (const decoder::Sample& sample : profile.samples) {
    for (const size_t id : sample.locations) location_used.at(id) = true;
  }
  for (const decoder::Location& location : profile.locations) {
    for (const decoder::Line& line : location.lines) {
      function_used.at(line.function) = true;
    }
  }
  return !IsAmong(false, function_used) && !IsAmong(false, location_used) &&
         Ascends(profile.functions,
                 [](const auto& f) {
                   return std::tie(f.name, f.file, f.start_line);
                 }) &&
         Ascends(
             profile.locations,
             [](const auto& l) { return std::tie(l.mapping, l.address); }) &&
         Ascends(profile.samples,
                 [](const auto& s) { return std::tie(s.locations); });
}

Verdict CheckOwnPromises(const Input& input) {
  TableSymbolizer symbolizer(input.symbols);
  const decoder::Profile profile = Build(symbolizer, input.stacks).profile;
  if (!IsCanonical(profile)) {
    return Finding{"the profile is not canonical",
                   "a table is unsorted, repeats itself or has an unused row"};
  }
  std::vector<Stack> physical;
  for (const decoder::Sample& sample : profile.samples) {
    Stack& stack = physical.emplace_back(Stack{{}, sample.count});
    for (const size_t id : sample.locations) {
      stack.pcs.push_back(profile.locations[id].address + 1);
    }
  }
  MarklessSymbolizer markless(input.symbols);
  decoder::Profile again = Build(markless, physical).profile;
  bool same = true;
  for (decoder::Location& location : again.locations) {
    same = std::exchange(location.mapping, 0) == location.address >> 40 && same;
  }
  if (same && again == profile) return std::nullopt;
  return Finding{"a symbolizer with no marks gives another profile",
                 DescribeDifference(ByContent({again}), ByContent({profile}))};
}

}  // namespace

std::optional<decoder::Symbol> TableSymbolizer::Symbolize(decoder::Site site) {
  const auto found = symbols_.find(site.pc);
  if (found == symbols_.end()) return std::nullopt;
  const auto& [line, parent, wrapper, exit] = found->second;
  decoder::Symbol symbol{line.function, line.file, line.line, line.start_line,
                         std::nullopt,  wrapper,   exit};
  if (parent) symbol.parent = decoder::Site{*parent};
  return symbol;
}

Built Build(decoder::Symbolizer& symbolizer, const std::vector<Stack>& stacks) {
  decoder::Builder builder(symbolizer);
  Built built;
  for (size_t i = 0; i < stacks.size(); ++i) {
    if (i == stacks.size() / 2) {  // Moving it must lose nothing.
      decoder::Builder moved(std::move(builder));
      builder = std::move(moved);
    }
    // A copy has no spare capacity to hide an overread.
    const std::vector<uint64_t> exact = stacks[i].pcs;
    if (const auto error = builder.Add(exact, stacks[i].count)) {
      built.refusals.push_back({i, decoder::Name(error->kind), error->frame});
    }
  }
  built.profile = builder.Build();
  return built;
}

Profile ByContent(const Built& built) {
  const auto all = Map(built.profile.locations, [&](const auto& location) {
    Location copy{location.address};
    copy.lines.reserve(location.lines.size());
    for (const auto [function, line] : location.lines) {
      const auto& [name, file, start] = built.profile.functions.at(function);
      copy.lines.push_back({name, file, start, line});
    }
    return copy;
  });
  Profile profile{{}, built.refusals};
  for (const decoder::Sample& sample : built.profile.samples) {
    auto stack = Map(sample.locations, [&](size_t id) { return all.at(id); });
    profile.counts[std::move(stack)] += sample.count;
  }
  return profile;
}

Profile CompressWithOurs(const Symbols& symbols,
                         const std::vector<Stack>& stacks) {
  TableSymbolizer symbolizer(symbols);
  return ByContent(Build(symbolizer, stacks));
}

Verdict CheckOurs(const Input& input, Laws laws) {
  constexpr std::array kOwn = {CheckOwnPromises, CheckWholeProfile,
                               CheckRepair};
  return laws.Either([&] { return Check(input, CompressWithOurs, laws); }, 8,
                     [&] {
                       return laws.OneOf(kOwn.size(), [&](size_t i) {
                         return kOwn[i](input);
                       });
                     });
}

}  // namespace plumbline::targets::inlining
