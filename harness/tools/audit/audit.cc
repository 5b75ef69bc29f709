#include "harness/tools/audit/audit.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "harness/formats/profile_files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

using pprof::Index;
using pprof::Line;

// For each item, the position of the first that equals it.
template <typename T, typename Key>
std::vector<Index> FirstEquals(const std::vector<T>& items, Key key) {
  const auto less = [&](Index a, Index b) {
    return key(items[a]) < key(items[b]);
  };
  std::vector<Index> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less);
  std::vector<Index> first(items.size());
  for (size_t i = 0; i < order.size(); ++i) {
    const bool repeats = i > 0 && !less(order[i - 1], order[i]);
    first[order[i]] = repeats ? first[order[i - 1]] : order[i];
  }
  return first;
}

// Points each Location at the first of equal Functions and mappings, so that
// Locations and Lines compare as their contents do.
void UseFirstEquals(pprof::Profile& profile) {
  const std::vector<Index> text = FirstEquals(profile.strings, std::identity());
  const auto functions = FirstEquals(profile.functions, [&](const auto& f) {
    return std::tie(text[f.name], text[f.system_name], text[f.file],
                    f.start_line);
  });
  const auto mappings = FirstEquals(profile.mappings, [&](const auto& m) {
    return std::tie(m.start, m.limit, m.offset, text[m.file], text[m.build_id]);
  });
  for (pprof::Location& location : profile.locations) {
    if (location.mapping) location.mapping = mappings[*location.mapping];
    for (Line& line : location.lines) line.function = functions[line.function];
  }
}

pprof::Inspection InspectFile(const std::string& path,
                              const pprof::Limits& limits) {
  std::string plain;
  if (auto error = ReadPlainProfile(path, limits, plain)) return {{*error}};
  return Inspect(plain, limits);
}

// A Location followed by its caller, where the same two Lines are one Location
// elsewhere and that caller is also a leaf: the sign of golang/go 50996.
void FindLikelySplits(const pprof::Profile& profile,
                      std::vector<LocationFinding>& found) {
  std::set<std::pair<Line, Line>> merged;
  for (const pprof::Location& location : profile.locations) {
    const std::vector<Line>& lines = location.lines;
    for (size_t i = 1; i < lines.size(); ++i) {
      // A function that was inlined into itself also calls itself for real.
      if (lines[i - 1].function != lines[i].function)
        merged.emplace(lines[i - 1], lines[i]);
    }
  }
  const auto merged_elsewhere = [&](Index callee, Index caller) {
    const std::vector<Line>& inner = profile.locations[callee].lines;
    const std::vector<Line>& outer = profile.locations[caller].lines;
    return !inner.empty() && !outer.empty() &&
           merged.contains({inner.back(), outer.front()});
  };
  std::vector<bool> is_leaf(profile.locations.size());
  for (const pprof::Sample& sample : profile.samples) {
    if (!sample.locations.empty()) is_leaf[sample.locations.front()] = true;
  }

  std::vector<bool> reported(profile.locations.size());
  for (const pprof::Sample& sample : profile.samples) {
    for (size_t i = 1; i < sample.locations.size(); ++i) {
      const Index callee = sample.locations[i - 1];
      const Index caller = sample.locations[i];
      if (is_leaf[caller] && !reported[callee] &&
          merged_elsewhere(callee, caller)) {
        reported[callee] = true;
        found.push_back({AuditCause::kLikelySplit, callee, caller});
      }
    }
  }
}

void CompareAndSuggest(Audit& audit) {
  const BinaryOptions& options = audit.options.binary;
  Binary binary(options, "--binary ");
  binary.RequireInlineChains();
  const size_t duplicates = audit.found.size();
  audit.binary =
      CompareWithBinary(audit.inspection.profile, binary, audit.found);
  const bool can_repair = binary.go_problem().empty();
  std::vector<std::string> repair = {
      "plumbline",  "compress", audit.options.path, "--binary",
      options.path, "-o",       "repaired.pb.gz"};
  for (const std::string& folder : options.debug_folders)
    repair.insert(repair.end(), {"--debug-dir", folder});
  if (options.debuginfod) repair.emplace_back("--debuginfod");
  if (audit.binary->compared == 0) {
    const std::string unchecked = audit.binary->UncheckedText();
    std::string advice;
    if (can_repair && audit.binary->Count(Unchecked::kNoLines) +
                              audit.binary->Count(Unchecked::kNoNames) >
                          0)
      advice = " To give them Lines: " + Printable(ShellCommand(repair));
    if (!binary.DwarfProblem().empty())
      advice = " The reason may be that " + binary.DwarfProblem();
    binary.Fail(Format("nothing could be compared. {}.{}",
                       unchecked.empty()
                           ? "The profile has no Location"
                           : "The profile's Locations: " + unchecked,
                       advice));
  }
  if (audit.found.size() > duplicates && can_repair)
    audit.repair = ShellCommand(repair);
}

}  // namespace

Audit AuditProfile(const AuditOptions& options) {
  Audit audit = {options, InspectFile(options.path, options.limits)};
  if (!audit.inspection.faults.empty()) {
    const pprof::Error& first = audit.inspection.faults.front();
    if (first.kind == pprof::ErrorKind::kNotAProfile ||
        first.kind == pprof::ErrorKind::kTooLarge) {
      FailOnProfile(options.path, first);
    }
    return audit;
  }
  pprof::Profile& profile = audit.inspection.profile;
  UseFirstEquals(profile);
  const auto first = FirstEquals(profile.locations, std::identity());
  for (Index i = 0; i < first.size(); ++i) {
    if (first[i] != i)
      audit.found.push_back({AuditCause::kDuplicate, i, first[i]});
  }
  if (options.binary.path.empty()) {
    FindLikelySplits(profile, audit.found);
  } else {
    CompareAndSuggest(audit);
  }
  for (LocationFinding& each : std::exchange(audit.found, {})) {
    (options.ignored.contains(each.cause) ? audit.ignored : audit.found)
        .push_back(std::move(each));
  }
  return audit;
}

}  // namespace plumbline::harness
