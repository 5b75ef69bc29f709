#include <algorithm>
#include <set>

#include "targets/engine/aspects.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {
namespace {

using CountedStack = std::pair<std::vector<Location>, uint64_t>;
using Samples = std::vector<CountedStack>;
using oracle::inlining::Line;

void ForEachLocation(Samples& samples, void (*change)(Location&)) {
  for (CountedStack& sample : samples)
    std::for_each(sample.first.begin(), sample.first.end(), change);
}

template <auto kField>
void EraseInLines(Samples& samples) {
  ForEachLocation(samples, [](Location& at) {
    for (Line& line : at.lines) line.*kField = {};
  });
}

void Ungroup(Samples& samples) {
  for (CountedStack& sample : samples) {
    Location all;
    for (const Location& each : sample.first) Append(all.lines, each.lines);
    sample.first = {all};
  }
}

constexpr const char* kGrouping = "wrong grouping";

constexpr Aspect<Samples> kAspects[] = {
    {kGrouping, Ungroup},
    {"wrong count",
     [](Samples& samples) {
       for (CountedStack& sample : samples) sample.second = 0;
     }},
    {"wrong file", EraseInLines<&Line::file>},
    {"wrong line", EraseInLines<&Line::line>},
    {"wrong start line", EraseInLines<&Line::start_line>},
    {"Lines out of order",
     [](Samples& samples) {
       ForEachLocation(samples, [](Location& at) {
         std::sort(at.lines.begin(), at.lines.end());
       });
     }},
    {"Locations out of order", [](Samples& samples) {
       for (CountedStack& sample : samples)
         std::sort(sample.first.begin(), sample.first.end());
     }}};

Profile Summed(const Samples& samples) {
  Profile profile;
  for (const auto& [stack, count] : samples) profile.counts[stack] += count;
  return profile;
}

// What the samples hold in all, whatever their order and grouping.
struct Contents {
  explicit Contents(const Samples& samples) {
    for (const auto& [stack, count] : samples) {
      const auto weight = static_cast<double>(count);
      for (const Location& location : stack) {
        locations += weight;
        lines += weight * static_cast<double>(location.lines.size());
        distinct.insert(location.lines.begin(), location.lines.end());
        has_unknown = has_unknown || location.lines.empty();
      }
    }
  }

  double locations = 0;
  double lines = 0;
  std::set<Line> distinct;
  bool has_unknown = false;
};

std::string Symptom(const Profile& got, const Profile& wanted,
                    const Symbols& symbols) {
  if (got.refusals != wanted.refusals) return "wrong refusal";
  const auto without_addresses = [](const Profile& profile) {
    Samples samples(profile.counts.begin(), profile.counts.end());
    ForEachLocation(samples, [](Location& at) { at.address = 0; });
    return samples;
  };
  const Samples shown = without_addresses(got);
  const Samples right = without_addresses(wanted);
  if (Summed(shown) == Summed(right)) return "wrong address";
  const Contents has(shown);
  const Contents needs(right);
  const std::vector<std::string> all = Differences<Samples>(
      shown, right, kAspects, [](const Samples& a, const Samples& b) {
        return Summed(a) == Summed(b);
      });
  std::string symptom = all.empty() ? "" : all.back();
  if (symptom == kGrouping && needs.has_unknown && !has.has_unknown)
    return "unknown PC dropped";
  if (symptom == kGrouping && has.locations != needs.locations)
    return has.locations > needs.locations ? "inlined frames not joined"
                                           : "separate calls joined";
  if (!symptom.empty()) return symptom;
  for (const auto& [pc, symbol] : symbols) {
    Line line = symbol.line;
    line.start_line = 0;
    if (!has.distinct.contains(line) || needs.distinct.contains(line)) continue;
    if (symbol.exit) return "exit frame shown";
    if (symbol.wrapper) return "wrapper shown";
  }
  return has.lines > needs.lines   ? "extra frame"
         : has.lines < needs.lines ? "missing frame"
                                   : "wrong frames";
}

}  // namespace

Verdict Judge(const Profile& got, const Profile& wanted,
              const Symbols& symbols) {
  if (got == wanted) return std::nullopt;
  return Finding{Symptom(got, wanted, symbols),
                 DescribeDifference(got, wanted)};
}

}  // namespace plumbline::targets::inlining
