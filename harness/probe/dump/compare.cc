#include "harness/probe/dump/compare.h"

#include <algorithm>
#include <span>

namespace plumbline::harness::dump {
namespace {

// How far apart two frames may be and still be lined up, which bounds the work.
constexpr size_t kReach = 64;

bool EndsWithPart(std::string_view text, std::string_view end, char separator) {
  return text.ends_with(end) &&
         (text.size() == end.size() ||
          text[text.size() - end.size() - 1] == separator);
}

bool NeedsStandIn(std::string_view name) {
  for (size_t i = 0; i + 1 < name.size(); ++i) {
    if (name[i] == '\xed' && static_cast<uint8_t>(name[i + 1]) >= 0xa0) {
      return true;  // A surrogate.
    }
  }
  return name.empty();
}

bool SameFrame(const Place& truth, const Place& shown) {
  if (NeedsStandIn(truth.function) && truth.line != shown.line) return false;
  return (NeedsStandIn(truth.function) ||
          EndsWithPart(shown.function, truth.function, '.')) &&
         (NeedsStandIn(truth.file) ||
          EndsWithPart(shown.file, truth.file, '/') ||
          EndsWithPart(truth.file, shown.file, '/'));
}

bool SameLine(const Place& truth, const Place& shown) {
  return !truth.line || truth.line == shown.line;
}

// How many frames to pass over on each side, the fewest in all, before the two
// stacks agree again.
std::pair<size_t, size_t> Gap(std::span<const Place> truth,
                              std::span<const Place> shown) {
  // In a recursion, a lost frame must not pass for a wrong line.
  if (truth.size() > shown.size() && !shown.empty() &&
      !SameLine(truth[0], shown[0]) && SameFrame(truth[1], shown[0]) &&
      truth[1].line == shown[0].line) {
    return {1, 0};
  }
  for (size_t total = 0; total <= kReach; ++total) {
    std::optional<size_t> found;
    for (size_t t = 0; t <= total && t < truth.size(); ++t) {
      if (total - t < shown.size() && SameFrame(truth[t], shown[total - t]) &&
          (!found || truth[t].line == shown[total - t].line)) {
        found = t;
      }
    }
    if (found) return {*found, total - *found};
  }
  return {truth.size(), shown.size()};
}

std::vector<Finding> Align(std::span<const Place> truth,
                           std::span<const Place> shown) {
  std::vector<Finding> findings;
  size_t t = 0;
  size_t s = 0;
  while (t < truth.size() || s < shown.size()) {
    auto [missing, extra] = Gap(truth.subspan(t), shown.subspan(s));
    if (missing + extra == 0) {
      if (!SameLine(truth[t], shown[s])) {
        findings.push_back({Fault::kWrongLine, t, truth[t], shown[s]});
      }
      ++t, ++s;
    }
    for (; missing > 0 && extra > 0; --missing, --extra, ++t, ++s) {
      findings.push_back({Fault::kWrongName, t, truth[t], shown[s]});
    }
    for (; missing > 0; --missing, ++t) {
      findings.push_back({Fault::kMissingFrame, t, truth[t], {}});
    }
    for (; extra > 0; --extra, ++s) {
      findings.push_back({Fault::kExtraFrame, t, {}, shown[s]});
    }
  }
  return findings;
}

bool LosesAFrame(const Finding& finding) {
  return finding.fault == Fault::kWrongName ||
         finding.fault == Fault::kMissingFrame;
}

// If all the frames are there, but a native one is out of its place.
std::optional<Finding> MisplacedHelper(const Frames& truth,
                                       const Frames& shown) {
  const auto same = [](const Place& a, const Place& b) {
    return SameFrame(a, b) || SameFrame(b, a);
  };
  if (std::ranges::none_of(
          truth, [](const Place& each) { return each.file == kNativeFile; }) ||
      !std::is_permutation(truth.begin(), truth.end(), shown.begin(),
                           shown.end(), same))
    return std::nullopt;
  const auto [wanted, got] =
      std::mismatch(truth.begin(), truth.end(), shown.begin(), same);
  if (wanted == truth.end()) return std::nullopt;
  return Finding{Fault::kWrongOrder,
                 static_cast<size_t>(wanted - truth.begin()), *wanted, *got};
}

}  // namespace

std::optional<Place> ExtraThread(const std::vector<Frames>& truths,
                                 const std::vector<Frames>& threads,
                                 bool names_are_right) {
  const auto is_true = [&](const Place& shown) {
    return std::ranges::any_of(truths, [&](const Frames& truth) {
      return std::ranges::any_of(
          truth, [&](const Place& each) { return SameFrame(each, shown); });
    });
  };
  const bool too_many = threads.size() > truths.size();
  for (const Frames& thread : threads) {
    if ((too_many || names_are_right) && std::ranges::none_of(thread, is_true))
      return thread.back();
  }
  return too_many ? std::optional(threads.back().back()) : std::nullopt;
}

Frames BelowPark(const Frames& frames) {
  const auto park = std::ranges::find_if(frames, [](const Place& place) {
    return EndsWithPart(place.function, "park", '.');
  });
  return {park == frames.end() ? frames.begin() : park + 1, frames.end()};
}

std::vector<Finding> Compare(const Frames& truth,
                             const std::vector<Frames>& threads) {
  std::vector<Finding> best = Align(truth, {});
  size_t best_found = 0;
  for (const Frames& thread : threads) {
    const Frames shown = BelowPark(thread);
    std::vector<Finding> findings = Align(truth, shown);
    const size_t lost = std::ranges::count_if(findings, LosesAFrame);
    // Only a parked thread can be ours under other names altogether.
    const size_t found =
        2 * (truth.size() - lost) + (shown.size() < thread.size() ? 1 : 0);
    if (found > best_found ||
        (found == best_found && findings.size() < best.size())) {
      best = std::move(findings);
      if (const auto misplaced = MisplacedHelper(truth, shown))
        best = {*misplaced};
      best_found = found;
    }
  }
  return best;
}

}  // namespace plumbline::harness::dump
