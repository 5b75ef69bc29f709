// The rule, as the pprof library applies it to whole profiles.
#include <array>

#include "plumbline/pprof_builder.h"
#include "support/format.h"
#include "targets/inlining/ours.h"

namespace plumbline::targets::inlining {
namespace {

using Locations = std::vector<Location>;

// Nothing if the model refuses the stack.
std::optional<Locations> ByModel(const Symbols& symbols, const Stack& stack) {
  const Profile alone = oracle::inlining::Compress(symbols, {{stack.pcs, 1}});
  if (alone.counts.empty()) return std::nullopt;
  return alone.counts.begin()->first;
}

// Adds a new Location to the profile, and to the stack of one of its samples.
void AddFrame(pprof::Profile& profile, pprof::Sample& sample,
              pprof::Location location) {
  sample.locations.push_back(
      static_cast<pprof::Index>(profile.locations.size()));
  profile.locations.push_back(std::move(location));
}

// The sample's Location, and after `cut` of its Lines another for the rest.
void AddSplit(const Symbols& symbols, const Location& whole, size_t cut,
              pprof::Profile& profile) {
  const auto add = [&](uint64_t address, size_t lines) {
    AddFrame(profile, profile.samples.back(),
             {0, address, false, std::vector<pprof::Line>(lines)});
  };
  add(whole.address, cut);
  if (cut == whole.lines.size()) return;
  uint64_t mark = whole.address + 1;
  for (size_t line = 0; line < cut; line += symbols.at(mark).wrapper ? 0 : 1) {
    mark = *symbols.at(mark).parent;
  }
  add(mark - 1, whole.lines.size() - cut);
}

// Each sample starts in a mapping that must be left alone.
Verdict RepairsTo(const Symbols& symbols, pprof::Profile profile,
                  const std::vector<std::optional<Locations>>& wanted) {
  TableSymbolizer symbolizer(symbols);
  const auto repair = [&](pprof::Profile& changed) {
    pprof::Symbolized counts;
    return pprof::Symbolize(
        changed,
        [&](auto mapping) { return mapping == 0U ? &symbolizer : nullptr; },
        counts);
  };
  const pprof::Profile before = profile;
  const bool refusable = IsAmong(std::nullopt, wanted);
  if (repair(profile)) {
    if (refusable && profile == before) return std::nullopt;
    return Finding{"a repair is wrongly refused",
                   "or the refusal changed the profile"};
  }
  if (refusable) return Finding{"a repair accepts a cycle", ""};
  for (size_t i = 0; i < wanted.size(); ++i) {
    Locations right = *wanted[i];
    right.insert(right.begin(), {7, {{}}});
    if (ByContent(profile, profile.samples.at(i)) != right ||
        profile.samples[i].values != before.samples[i].values ||
        profile.mappings.at(1) != before.mappings[1]) {
      return Finding{"wrong repair", Format("of stack {}", i)};
    }
  }
  pprof::Profile again = profile;
  if (!repair(again) && again == profile) return std::nullopt;
  return Finding{"a second repair changes the profile", ""};
}

// Regroups a right profile as other tools do: an even sample gets a Location
// for each Line, and an odd one has each Location's caller merged into it.
pprof::Profile Regrouped(pprof::Profile profile) {
  for (size_t i = 0; i < profile.samples.size(); ++i) {
    const auto stack = std::exchange(profile.samples[i].locations, {});
    for (size_t next = 0; next < stack.size();) {
      pprof::Location at = profile.locations[stack[next++]];
      if (i % 2 == 0) {
        for (const pprof::Line& line : at.lines)
          AddFrame(profile, profile.samples[i],
                   {at.mapping, at.address, at.is_folded, {line}});
        continue;
      }
      if (next < stack.size())
        Append(at.lines, profile.locations[stack[next++]].lines);
      AddFrame(profile, profile.samples[i], std::move(at));
    }
  }
  return profile;
}

}  // namespace

Locations ByContent(const pprof::Profile& profile,
                    const pprof::Sample& sample) {
  Locations locations;
  for (const pprof::Index index : sample.locations) {
    const pprof::Location& at = profile.locations.at(index);
    locations.push_back({at.address});
    for (const pprof::Line& line : at.lines) {
      const pprof::Function& function = profile.functions.at(line.function);
      locations.back().lines.push_back({profile.strings.at(function.name),
                                        profile.strings.at(function.file),
                                        function.start_line, line.line});
    }
  }
  return locations;
}

Verdict CheckWholeProfile(const Input& input) {
  const pprof::Header header = {
      .sample_types = {{"a", "b"}, {"c", "d"}},
      .mappings = {{.start = 3, .limit = 9}, {.start = 9, .limit = 0x2000}}};
  // The first two are one set of labels.
  const std::array<std::vector<pprof::Tag>, 4> labels = {
      {{{"k", "v"}, {"n", "", 1, "u"}},
       {{"n", "", 1, "u"}, {"k", "v"}},
       {{"k", "w"}},
       {}}};
  TableSymbolizer symbolizer(input.symbols);
  pprof::Builder forward(symbolizer, header);
  pprof::Builder backward(symbolizer, header);
  const auto values = [&](size_t i) {
    return std::array{-static_cast<int64_t>(i),
                      static_cast<int64_t>(input.stacks[i].count / 2)};
  };
  std::map<std::pair<Locations, size_t>, std::vector<int64_t>> wanted;
  std::vector<size_t> accepted;
  for (size_t i = 0; i < input.stacks.size(); ++i) {
    const std::optional<Locations> locations =
        ByModel(input.symbols, input.stacks[i]);
    bool fits = false;
    if (locations) {
      std::vector<int64_t>& sums = wanted[{*locations, labels[i % 4].size()}];
      sums.resize(2);
      fits = sums[1] <= INT64_MAX - values(i)[1];
      if (fits) sums = {sums[0] + values(i)[0], sums[1] + values(i)[1]};
    }
    if (fits) accepted.push_back(i);
    pprof::Builder moved(std::move(forward));
    forward = std::move(moved);
    if (!forward.Add(input.stacks[i].pcs, {}) ||
        forward.Add(input.stacks[i].pcs, values(i), labels[i % 4])
                .has_value() == fits) {
      return Finding{"a sample is wrongly refused or accepted",
                     Format("stack {}", i)};
    }
  }
  for (auto i = accepted.rbegin(); i != accepted.rend(); ++i) {
    std::ignore =
        backward.Add(input.stacks[*i].pcs, values(*i), labels[*i % 4]);
  }
  const pprof::Profile profile = forward.Build();
  decltype(wanted) got;
  for (const pprof::Sample& sample : profile.samples) {
    got[{ByContent(profile, sample), sample.labels.size()}] = sample.values;
  }
  if (got != wanted || got.size() != profile.samples.size()) {
    return Finding{"wrong values or labels", ""};
  }
  for (const pprof::Location& at : profile.locations) {
    const int right = at.address < 3 || at.address >= 0x2000 ? -1
                      : at.address < 9                       ? 0
                                                             : 1;
    if (static_cast<int>(at.mapping.value_or(-1)) != right) {
      return Finding{"wrong mapping", Format("at {:#x}", at.address)};
    }
  }
  pprof::Profile again = profile;
  pprof::Symbolized counts;
  const auto all = [&](auto) { return &symbolizer; };
  if (pprof::Symbolize(again, all, counts) || again != profile)
    return Finding{"a repair changes a whole profile", ""};
  pprof::Profile repaired = Regrouped(profile);
  if (pprof::Symbolize(repaired, all, counts) ||
      pprof::Symbolize(again = repaired, all, counts) || again != repaired)
    return Finding{"a second repair changes the profile", "of a regrouped one"};
  if (backward.Build() == profile) return std::nullopt;
  return Finding{"a whole profile depends on the order", ""};
}

Verdict CheckRepair(const Input& input) {
  pprof::Profile bare = {.sample_types = {{}},
                         .mappings = {{}, {.has_filenames = true}},
                         .functions = {{}},
                         .locations = {{1, 7, false, {{}}}}};
  pprof::Profile split = bare;
  std::vector<std::optional<Locations>> wanted;
  std::vector<std::optional<Locations>> unrefused;
  for (const Stack& stack : input.stacks) {
    const pprof::Sample start = {
        {0}, {}, {static_cast<int64_t>(wanted.size())}};
    bare.samples.push_back(start);
    for (const uint64_t pc : stack.pcs)
      AddFrame(bare, bare.samples.back(), {0, pc - 1});
    wanted.push_back(ByModel(input.symbols, stack));
    if (!wanted.back()) continue;
    unrefused.push_back(wanted.back());
    split.samples.push_back(start);
    for (const Location& whole : *wanted.back()) {
      const size_t lines = whole.lines.size();
      AddSplit(input.symbols, whole, lines == 0 ? 0 : 1 + stack.count % lines,
               split);
    }
  }
  const Verdict finding = RepairsTo(input.symbols, std::move(bare), wanted);
  return finding ? finding
                 : RepairsTo(input.symbols, std::move(split), unrefused);
}

}  // namespace plumbline::targets::inlining
