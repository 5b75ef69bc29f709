#include "harness/probe/sampled/judge.h"

#include <algorithm>

namespace plumbline::harness::sampled {

Judge::Judge(const Program& program, const Samples& samples)
    : program_(program), samples_(samples), outline_(program) {
  Path outer = {.construct = kAnyCall};
  if (samples.Has(kTopLevelFrame) && outline_.top_level_call > 0)
    outer.hops.push_back({{kTopLevel, outline_.top_level_call}});
  if (samples.Has(kMainFrame) && outline_.main_call > 0)
    outer.hops.push_back({{kMain, outline_.main_call}});
  AddPaths(static_cast<int>(program.functions.size()) - 1, outer);
}

void Judge::AddPaths(int function, Path path) {
  const Function& called = program_.functions[function];
  if (!called.construct.empty()) path.construct = called.construct;
  const auto calls = std::ranges::count_if(
      called.routes, [](const Route& each) { return each.callee >= 0; });
  for (const Route& route : called.routes.empty()
                                ? std::vector{Route{{outline_.LoopOf(called)}}}
                                : called.routes) {
    Path longer = path;
    if (calls > 0)
      longer.share *= route.callee < 0 ? 0 : 1.0 / static_cast<double>(calls);
    for (const int line : route.lines) {
      if (called.always_inlined && !samples_.Has(kInlinedFrames) &&
          !longer.hops.empty())
        longer.hops.back().inlined.push_back({function, line});
      else
        longer.hops.push_back({{function, line}});
    }
    if (route.callee < 0)
      paths_.push_back(std::move(longer));
    else
      AddPaths(route.callee, std::move(longer));
  }
}

bool Judge::Fits(const Hop& hop, const Step& step, bool is_leaf) const {
  const auto fits = [&](const Step& call) {
    if (!is_leaf || call.function < 0) return step.line == call.line;
    const Function& function = program_.functions[call.function];
    return step.line >= function.starts.front() &&
           step.line <= function.ends.back();
  };
  return hop.call.function == step.function &&
         (!samples_.Has(is_leaf ? kLeafLines : kCallerLines) ||
          fits(hop.call) || std::ranges::any_of(hop.inlined, fits));
}

Judge::Distance Judge::Measure(std::span<const Hop> hops,
                               const Steps& shown) const {
  std::vector<int> left;
  for (const Hop& hop : hops) left.push_back(hop.call.function);
  const bool lines_up =
      std::ranges::equal(left, shown, {}, {}, &Step::function);
  size_t wrong_lines = 0;
  bool wrong_file = false;
  for (size_t i = 0; i < shown.size(); ++i) {
    const auto found = std::ranges::find(left, shown[i].function);
    if (found != left.end()) left.erase(found);
    const auto fits = [&](const Hop& hop) {
      return Fits(hop, shown[i], i + 1 == shown.size());
    };
    wrong_lines +=
        (lines_up ? fits(hops[i]) : std::ranges::any_of(hops, fits)) ? 0 : 1;
    wrong_file |= samples_.Has(kFiles) && shown[i].file != Step::kOurs;
  }
  if (lines_up && wrong_lines > 0) return {0, Fault::kWrongLine, wrong_lines};
  if (lines_up)
    return {0, wrong_file ? std::optional(Fault::kWrongName) : std::nullopt, 0};
  const size_t extra = shown.size() + left.size() - hops.size();
  if (left.size() + extra == 0) return {1, Fault::kWrongOrder, wrong_lines};
  return {left.size() + extra,
          left.empty() ? Fault::kExtraFrame
          : extra == 0 ? Fault::kMissingFrame
                       : Fault::kImpossibleStack,
          wrong_lines};
}

Work Judge::WorkOf(std::span<const Hop> hops, int64_t line) const {
  Work work = outline_.WorkAt(line);
  // A profile with no inlined frames may give their call's line.
  const Hop& last = hops.back();
  if (!samples_.Has(kLeafLines) || line == last.call.line)
    work = outline_.WorkAt(
        (last.inlined.empty() ? last.call : last.inlined.back()).line);
  for (const Hop& hop : hops.first(hops.size() - 1))
    work = std::max(work, outline_.WorkAt(hop.call.line));
  return work;
}

std::vector<Judgement> Judge::Ways(double weight) const {
  std::vector<Judgement> ways;
  for (const Path& path : paths_) {
    if (path.share == 0 || path.construct == program_.may_skip) continue;
    Judgement& way = ways.emplace_back(
        Judgement{Fault::kMissingSamples, path.construct, weight * path.share});
    for (const Hop& hop : path.hops) {
      way.right.push_back(hop.call);
      way.reached.insert(hop.call.function);
      // What a loop calls may take next to no time.
      if (outline_.WorkAt(hop.call.line) == Work::kLoop) break;
    }
  }
  return ways;
}

Judgement Judge::operator()(const Stack& stack) const {
  const Steps& shown = stack.steps;
  const int leaf =
      std::find_if(shown.rbegin(), shown.rend(), [](const Step& each) {
        return each.function >= 0;
      })->function;
  Distance least = {SIZE_MAX, {}, 0};
  Judgement best = {.weight = stack.weight, .shown = &stack};
  for (const Path& path : paths_) {
    for (size_t end = 1; end <= path.hops.size(); ++end) {
      for (size_t start = 0; start < (stack.may_lack_root ? end : 1); ++start) {
        const auto hops = std::span(path.hops).subspan(start, end - start);
        if (start > 0 && hops[0].call.function != shown[0].function) continue;
        // The leaf is where the program was, so only a new order changes it.
        const bool same_leaf = hops.back().call.function == leaf;
        const size_t gap = std::abs(std::ssize(hops) - std::ssize(shown));
        if (gap > (same_leaf ? std::get<0>(least) : 0)) continue;
        const Distance distance = Measure(hops, shown);
        if (least < distance ||
            (!same_leaf && std::get<1>(distance) != Fault::kWrongOrder))
          continue;
        if (distance < least) {
          least = distance;
          best = {std::get<1>(distance), path.construct, stack.weight, &stack};
          for (const Hop& hop : hops) best.right.push_back(hop.call);
          if (same_leaf && hops.back().inlined.empty() &&
              samples_.Has(kLeafLines) && Fits(hops.back(), shown.back(), true))
            best.right.back().line = shown.back().line;
        }
        if (path.construct != best.construct) best.construct = kAnyCall;
        best.work = std::max(best.work, WorkOf(hops, shown.back().line));
        for (size_t i = 0; i < end; ++i)
          best.reached.insert(path.hops[i].call.function);
      }
    }
  }
  return best;
}

}  // namespace plumbline::harness::sampled
