#include "harness/subjects/pprof/audit.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "harness/subjects/pprof/profile_files.h"

namespace plumbline::harness {
namespace {

using pprof::Index;
using Key = std::vector<uint64_t>;

// Numbers things so that equal contents get equal numbers, whatever their ids.
class Contents {
 public:
  explicit Contents(const pprof::Profile& profile) {
    std::map<std::string_view, uint64_t> seen;
    std::vector<uint64_t> strings;
    strings.reserve(profile.strings.size());
    for (const std::string& text : profile.strings) {
      strings.push_back(seen.try_emplace(text, seen.size()).first->second);
    }
    for (const pprof::Function& each : profile.functions) {
      functions_.push_back(
          Number({strings[each.name], strings[each.system_name],
                  strings[each.file], static_cast<uint64_t>(each.start_line)}));
    }
    for (const pprof::Mapping& each : profile.mappings) {
      mappings_.push_back(Number({each.start, each.limit, each.offset,
                                  strings[each.file], strings[each.build_id]}));
    }
  }

  uint64_t Of(const pprof::Line& line) {
    return Number({functions_[line.function], static_cast<uint64_t>(line.line),
                   static_cast<uint64_t>(line.column)});
  }

  uint64_t Of(const pprof::Location& location) {
    Key key = {location.mapping ? mappings_[*location.mapping] : UINT64_MAX,
               location.address, location.is_folded ? 1U : 0U};
    for (const pprof::Line& line : location.lines) key.push_back(Of(line));
    return Number(std::move(key));
  }

 private:
  uint64_t Number(Key key) {
    return numbers_.try_emplace(std::move(key), numbers_.size()).first->second;
  }

  std::map<Key, uint64_t> numbers_;
  std::vector<uint64_t> functions_;
  std::vector<uint64_t> mappings_;
};

void Append(std::vector<FlawedLocation>& all,
            const std::vector<FlawedLocation>& more) {
  all.insert(all.end(), more.begin(), more.end());
}

bool IsWarning(const FlawedLocation& each) {
  return each.flaw == Flaw::kLikelySplit;
}

}  // namespace

std::vector<FlawedLocation> FindDuplicates(const pprof::Profile& profile) {
  Contents contents(profile);
  std::map<uint64_t, Index> first;
  std::vector<FlawedLocation> found;
  for (Index i = 0; i < profile.locations.size(); ++i) {
    const auto [entry, is_new] =
        first.try_emplace(contents.Of(profile.locations[i]), i);
    if (!is_new) found.push_back({Flaw::kDuplicate, i, entry->second});
  }
  return found;
}

std::vector<FlawedLocation> FindLikelySplits(const pprof::Profile& profile) {
  constexpr uint64_t kNoLine = UINT64_MAX;
  Contents contents(profile);
  std::set<std::pair<uint64_t, uint64_t>> merged;
  std::vector<uint64_t> innermost;
  std::vector<uint64_t> outermost;
  for (const pprof::Location& location : profile.locations) {
    Key lines;
    for (const auto& line : location.lines) lines.push_back(contents.Of(line));
    for (size_t i = 1; i < lines.size(); ++i) {
      // A function that was inlined into itself also calls itself for real.
      if (location.lines[i - 1].function == location.lines[i].function)
        continue;
      merged.emplace(lines[i - 1], lines[i]);
    }
    innermost.push_back(lines.empty() ? kNoLine : lines.front());
    outermost.push_back(lines.empty() ? kNoLine : lines.back());
  }
  std::vector<bool> is_leaf(profile.locations.size());
  for (const pprof::Sample& sample : profile.samples) {
    if (!sample.locations.empty()) is_leaf[sample.locations.front()] = true;
  }

  std::vector<bool> reported(profile.locations.size());
  std::vector<FlawedLocation> found;
  for (const pprof::Sample& sample : profile.samples) {
    for (size_t i = 1; i < sample.locations.size(); ++i) {
      const Index callee = sample.locations[i - 1];
      const Index caller = sample.locations[i];
      if (is_leaf[caller] && !reported[callee] &&
          merged.contains({outermost[callee], innermost[caller]})) {
        reported[callee] = true;
        found.push_back({Flaw::kLikelySplit, callee, caller});
      }
    }
  }
  return found;
}

bool Audit::HasFindings() const {
  return !inspection.faults.empty() ||
         !std::all_of(flaws.begin(), flaws.end(), IsWarning);
}

bool Audit::HasWarnings() const {
  return std::any_of(flaws.begin(), flaws.end(), IsWarning);
}

Audit AuditProfile(const std::string& path, const std::string& binary_path,
                   const pprof::Limits& limits) {
  Audit audit = {path, Inspect(ReadProfileBytes(path, limits), limits)};
  if (!audit.inspection.faults.empty()) {
    const pprof::Error& first = audit.inspection.faults.front();
    if (first.kind == pprof::ErrorKind::kNotAProfile ||
        first.kind == pprof::ErrorKind::kTooLarge) {
      FailOnProfile(path, first);
    }
    return audit;
  }
  const pprof::Profile& profile = audit.inspection.profile;
  audit.flaws = FindDuplicates(profile);
  if (binary_path.empty()) {
    Append(audit.flaws, FindLikelySplits(profile));
  } else {
    audit.binary = CompareWithBinary(profile, binary_path);
    Append(audit.flaws, audit.binary->flaws);
  }
  return audit;
}

}  // namespace plumbline::harness
