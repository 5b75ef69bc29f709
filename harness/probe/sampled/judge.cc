#include "harness/probe/sampled/judge.h"

#include <algorithm>
#include <tuple>

namespace plumbline::harness::sampled {

struct Judge::Distance {
  size_t frames = SIZE_MAX;  // That are edited.
  std::optional<Fault> fault = Fault::kImpossibleStack;
  size_t wrong_lines = 0;

  bool operator<(const Distance& other) const {
    return std::tie(frames, fault, wrong_lines) <
           std::tie(other.frames, other.fault, other.wrong_lines);
  }
};

Judge::Judge(const Program& program, bool omits_inlined) : program_(program) {
  AddPaths(static_cast<int>(program.functions.size()) - 1, {}, omits_inlined);
}

void Judge::AddPaths(int function, Path path, bool omits_inlined) {
  const Function& called = program_.functions[function];
  if (!called.construct.empty()) path.construct = called.construct;
  for (const Route& route :
       called.routes.empty() ? std::vector{Route{{0}}} : called.routes) {
    Path longer = path;
    for (const int line : route.lines) {
      if (omits_inlined && called.always_inlined && !longer.hops.empty())
        longer.hops.back().inlined.push_back({function, line});
      else
        longer.hops.push_back({{function, line}});
    }
    if (route.callee < 0)
      paths_.push_back(std::move(longer));
    else
      AddPaths(route.callee, std::move(longer), omits_inlined);
  }
}

bool Judge::Fits(const Hop& hop, int64_t line, bool is_leaf) const {
  const auto fits = [&](const Step& call) {
    const Function& function = program_.functions[call.function];
    return is_leaf
               ? line >= function.starts.front() && line <= function.ends.back()
               : line == call.line;
  };
  return line == 0 || fits(hop.call) || std::ranges::any_of(hop.inlined, fits);
}

Judge::Distance Judge::Measure(std::span<const Hop> hops,
                               const Steps& shown) const {
  const auto same = [](const Hop& hop, const Step& step) {
    return hop.call.function == step.function;
  };
  std::vector<int> left;
  size_t wrong_lines = 0;
  for (const Hop& hop : hops) left.push_back(hop.call.function);
  for (size_t i = 0; i < shown.size(); ++i) {
    if (const auto found =
            std::find(left.begin(), left.end(), shown[i].function);
        found != left.end())
      left.erase(found);
    const auto fits = [&](const Hop& hop) {
      return same(hop, shown[i]) &&
             Fits(hop, shown[i].line, i + 1 == shown.size());
    };
    // Frame for frame, if the stacks line up.
    wrong_lines +=
        (hops.size() == shown.size() ? fits(hops[i])
                                     : std::ranges::any_of(hops, fits))
            ? 0
            : 1;
  }
  const size_t missing = left.size();
  const size_t extra = shown.size() + missing - hops.size();
  const auto differs =
      std::mismatch(hops.begin(), hops.end(), shown.begin(), shown.end(), same)
          .first;
  if (missing + extra == 0) {
    if (differs != hops.end()) return {1, Fault::kWrongOrder, wrong_lines};
    if (wrong_lines > 0) return {0, Fault::kWrongLine, wrong_lines};
    return {0, std::nullopt};
  }
  // The leaf is where the program was, so no edit changes it.
  if (!same(hops.back(), shown.back())) return {};
  if (missing == 0) return {extra, Fault::kExtraFrame, wrong_lines};
  if (extra > 0) return {missing + extra, Fault::kImpossibleStack, wrong_lines};
  // One real frame is lost, with what was inlined in it.
  const std::span<const Hop> gap = hops.subspan(shown.size() - 1, missing);
  const bool at_leaf =
      differs - hops.begin() + 1 >= std::ssize(shown) &&
      std::all_of(gap.begin() + 1, gap.end(), [&](const Hop& hop) {
        return program_.functions[hop.call.function].always_inlined;
      });
  return {missing, at_leaf ? Fault::kLeafCallerLost : Fault::kMissingFrame,
          wrong_lines};
}

Judgement Judge::operator()(const Steps& shown, bool may_lack_root) const {
  Distance least;
  Judgement judgement;
  std::span<const Hop> nearest;
  for (const Path& path : paths_) {
    for (size_t end = 1; end <= path.hops.size(); ++end) {
      for (size_t start = 0; start < (may_lack_root ? end : 1); ++start) {
        const std::span<const Hop> hops =
            std::span(path.hops).subspan(start, end - start);
        if (hops.back().call.function != shown.back().function &&
            hops.size() != shown.size())
          continue;
        const Distance distance = Measure(hops, shown);
        // If another branch fits as well, neither is to blame.
        if (!(least < distance) && path.construct != judgement.construct)
          judgement.construct = "";
        if (!(distance < least)) continue;
        least = distance;
        nearest = hops;
        judgement = {distance.fault, end > 1 ? path.construct : ""};
      }
    }
    if (!least.fault) return judgement;
  }
  for (const Hop& hop : nearest) {
    const size_t i = judgement.nearest.size();
    const bool is_leaf = i + 1 == nearest.size();
    const bool is_right =
        least.fault == Fault::kWrongLine && Fits(hop, shown[i].line, is_leaf);
    judgement.nearest.push_back({hop.call.function, is_right  ? shown[i].line
                                                    : is_leaf ? 0
                                                              : hop.call.line});
  }
  return judgement;
}

}  // namespace plumbline::harness::sampled
