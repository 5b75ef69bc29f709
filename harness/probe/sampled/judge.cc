#include "harness/probe/sampled/judge.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace plumbline::harness::sampled {
namespace {

// One frame of a stack that the program has.
struct Hop {
  // Its function and line, and those of the inlined ones that the profile
  // omits. A leaf's line is that of its loop.
  Steps steps;
  std::set<std::string> calls;  // Those that it is under.
  bool in_loop = false;         // Whether one of them is.
};

struct Path {
  [[nodiscard]] int Leaf() const { return hops.back().steps[0].function; }
  /// The root's call that it is under.
  [[nodiscard]] std::string Branch() const { return routes.substr(0, 1); }

  std::vector<Hop> hops;
  Hop next;
  std::string construct = kAnyCall;
  double share = 1;    // Of the time, roughly.
  std::string routes;  // A letter for the one that it takes in each function.
};

Steps StepsOf(std::span<const Hop> hops) {
  return Map(hops, [](const Hop& hop) { return hop.steps[0]; });
}

// Frames that are edited, the fault, and frames on a wrong line.
using Distance = std::tuple<size_t, std::optional<Fault>, size_t>;

// The program's stacks, as they look with only those details.
class Paths {
 public:
  Paths(const Program& program, Details details)
      : program_(program), details_(std::move(details)), outline_(program) {
    Path outer = {.next = {.calls = {"root"}}};
    if (details_.contains(kTopLevelFrame) && outline_.top_level_call > 0)
      outer.hops.push_back({{{kTopLevel, outline_.top_level_call}}});
    if (details_.contains(kMainFrame) && outline_.main_call > 0)
      outer.hops.push_back({{{kMain, outline_.main_call}}});
    Add(static_cast<int>(program.functions.size()) - 1, outer);
  }

  [[nodiscard]] const std::vector<Path>& all() const { return paths_; }

  [[nodiscard]] Judgement Nearest(const Stack& stack) const {
    const Steps& shown = stack.steps;
    const int leaf =
        std::find_if(shown.rbegin(), shown.rend(), [](const Step& each) {
          return each.function >= 0;
        })->function;
    Distance least = {SIZE_MAX, {}, 0};
    Judgement best = {.amount = stack.amount, .shown = &stack};
    for (const Path& path : paths_) {
      for (size_t end = 1; end <= path.hops.size(); ++end) {
        for (size_t start = 0; start < (stack.may_lack_root ? end : 1);
             ++start) {
          const auto hops = std::span(path.hops).subspan(start, end - start);
          if (start > 0 && hops[0].steps[0].function != shown[0].function)
            continue;
          // The leaf is where the program was, so only a new order changes it.
          const Hop& last = hops.back();
          const bool same_leaf = last.steps[0].function == leaf;
          const size_t gap = std::abs(std::ssize(hops) - std::ssize(shown));
          if (gap > (same_leaf ? std::get<0>(least) : 0)) continue;
          const Distance distance = Measure(hops, shown);
          if (least < distance ||
              (!same_leaf && std::get<1>(distance) != Fault::kWrongOrder))
            continue;
          if (distance < least) {
            least = distance;
            best = {std::get<1>(distance), path.construct, stack.amount, &stack,
                    StepsOf(hops)};
            if (same_leaf && last.steps.size() == 1 &&
                details_.contains(kLeafLines) && Fits(last, shown.back(), true))
              best.right.back().line = shown.back().line;
          }
          if (path.construct != best.construct) best.construct = kAnyCall;
          best.work = std::max(best.work, WorkOf(last, shown.back().line));
          best.calls.insert(last.calls.begin(), last.calls.end());
        }
      }
    }
    return best;
  }

 private:
  void Add(int function, Path path) {
    const Function& called = program_.functions[function];
    if (!called.construct.empty()) path.construct = called.construct;
    if (path.construct == program_.may_skip) path.share = 0;
    const auto calls = std::ranges::count_if(
        called.routes, [](const Route& each) { return each.callee >= 0; });
    path.routes += 'a';
    for (const Route& route :
         called.routes.empty() ? std::vector{Route{{outline_.LoopOf(called)}}}
                               : called.routes) {
      Path longer = path;
      if (calls > 0)
        longer.share *= route.callee < 0 ? 0 : 1.0 / static_cast<double>(calls);
      for (const int line : route.lines) {
        if (!called.always_inlined || details_.contains(kInlinedFrames) ||
            longer.hops.empty())
          longer.hops.push_back(longer.next);
        longer.hops.back().steps.push_back({function, line});
        longer.next.in_loop |= outline_.WorkAt(line) == Work::kLoop;
      }
      // A call is counted by its site, by its whole stack, and by its route in
      // this layer of its construct. One in a loop may take next to no time.
      const char letter = path.routes.back()++;
      if (!longer.next.in_loop)
        longer.next.calls.insert(
            {called.name + letter, longer.routes,
             Format("{} {} {}", path.construct, path.routes.size(), letter)});
      if (route.callee >= 0)
        Add(route.callee, std::move(longer));
      else
        paths_.push_back(std::move(longer));
    }
  }

  [[nodiscard]] bool Fits(const Hop& hop, const Step& step,
                          bool is_leaf) const {
    const auto fits = [&](const Step& call) {
      if (!is_leaf || call.function < 0) return step.line == call.line;
      const Function& function = program_.functions[call.function];
      return step.line >= function.starts.front() &&
             step.line <= function.ends.back();
    };
    return hop.steps[0].function == step.function &&
           (!details_.contains(is_leaf ? kLeafLines : kCallerLines) ||
            std::ranges::any_of(hop.steps, fits));
  }

  [[nodiscard]] Distance Measure(std::span<const Hop> hops,
                                 const Steps& shown) const {
    std::vector<int> left;
    for (const Hop& hop : hops) left.push_back(hop.steps[0].function);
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
      wrong_file |= details_.contains(kFiles) && shown[i].file != Step::kOurs;
    }
    if (lines_up && wrong_lines > 0) return {0, Fault::kWrongLine, wrong_lines};
    if (lines_up)
      return {0, wrong_file ? std::optional(Fault::kWrongName) : std::nullopt,
              0};
    const size_t extra = shown.size() + left.size() - hops.size();
    if (left.size() + extra == 0) return {1, Fault::kWrongOrder, wrong_lines};
    return {left.size() + extra,
            left.empty() ? Fault::kExtraFrame
            : extra == 0 ? Fault::kMissingFrame
                         : Fault::kImpossibleStack,
            wrong_lines};
  }

  [[nodiscard]] Work WorkOf(const Hop& leaf, int64_t line) const {
    // A profile with no inlined frames may give their call's line.
    if (!details_.contains(kLeafLines) || line == leaf.steps[0].line)
      line = leaf.steps.back().line;
    return leaf.in_loop ? Work::kLoop : outline_.WorkAt(line);
  }

  const Program& program_;
  Details details_;
  Outline outline_;
  std::vector<Path> paths_;
};

// Samples by the calls that they are under. They are counted, since one stall
// can outweigh them all.
struct Counts {
  bool IsIdle(const std::set<std::string>& calls) {
    return std::ranges::any_of(calls, [&](const std::string& call) {
      return idle[call] >= other[call] + kFewest;
    });
  }

  std::map<std::string, double> idle;
  std::map<std::string, double> other;
};

// Of the samples that do work. A sampler of wall time gives a stall many, so
// the `stalls` commonest stacks count only as much as the next.
std::map<int, double> CountByLeaf(const std::vector<Judgement>& all,
                                  size_t stalls) {
  std::vector<std::pair<double, int>> stacks;
  for (const Judgement& each : all) {
    if (each.work != Work::kNone)
      stacks.emplace_back(each.amount.count, each.right.back().function);
  }
  std::ranges::sort(stacks, std::greater());
  const double most = stalls < stacks.size() ? stacks[stalls].first : HUGE_VAL;
  std::map<int, double> in_leaf;
  for (const auto& [count, leaf] : stacks)
    in_leaf[leaf] += std::min(count, most);
  return in_leaf;
}

struct Due {
  double even = 0;        // If all leaves were equally fast.
  double like_peers = 0;  // By the samples of the leaves that are like its own.
};

// A round takes each path once. The leaves of one branch are alike, and other
// branches may share them.
Due DueTo(const Path& path, const std::vector<Path>& paths,
          const std::map<int, double>& in_leaf) {
  std::set<int> leaves;
  for (const Path& each : paths) {
    if (each.Branch() == path.Branch()) leaves.insert(each.Leaf());
  }
  const auto peers = static_cast<double>(std::ranges::count_if(
      paths, [&](const Path& each) { return leaves.contains(each.Leaf()); }));
  Due due;
  for (const auto& [leaf, count] : in_leaf) {
    due.even += count * path.share;
    due.like_peers += leaves.contains(leaf) ? count / peers : 0;
  }
  return due;
}

// Adds each path that is under a call which lacks its samples.
void AddMissing(std::vector<Path> paths, Counts& counts,
                std::vector<Judgement>& all) {
  std::erase_if(paths, [](const Path& path) { return path.share == 0; });
  const std::map<int, double> in_leaf = CountByLeaf(all, paths.size() / 8);
  std::map<std::string, Due> of_call;
  for (const Path& path : paths) {
    const Due its = DueTo(path, paths, in_leaf);
    for (const std::string& call : path.hops.back().calls) {
      of_call[call].even += its.even;
      of_call[call].like_peers += its.like_peers;
    }
  }
  for (const Path& path : paths) {
    if (counts.IsIdle(path.hops.back().calls)) continue;
    const Due its = DueTo(path, paths, in_leaf);
    Judgement worst = {Fault::kMissingSamples,
                       path.construct,
                       {},
                       nullptr,
                       StepsOf(path.hops)};
    for (const std::string& call : path.hops.back().calls) {
      const auto [even, like_peers] = of_call[call];
      const double found = counts.idle[call] + counts.other[call];
      // A busy machine's scheduler can starve a call narrower than a branch.
      const double least =
          even < of_call[path.Branch()].even - 1e-6 ? 0.2 : 0.5;
      const bool is_absent = 10 * (found + 1) <= even;
      if (!is_absent &&
          (found >= least * like_peers ||
           like_peers - found <= kSureErrors * std::sqrt(like_peers)))
        continue;
      const double lacked =
          is_absent ? its.even : its.like_peers * (1 - found / like_peers);
      // What may be chance has no count, and so cannot fail.
      const Amount amount = {lacked, is_absent && even < kDue ? 0 : lacked};
      if (std::pair(amount.count, amount.weight) <=
          std::pair(worst.amount.count, worst.amount.weight))
        continue;
      worst.amount = amount;
      worst.lack =
          Format("{:.0f} under one of its calls, where about {:.0f} are due",
                 found, is_absent ? even : like_peers);
    }
    if (worst.amount.weight > 0) all.push_back(std::move(worst));
  }
}

}  // namespace

std::vector<Judgement> JudgeStacks(const Program& program,
                                   const Samples& samples) {
  Counts counts;
  std::map<Details, Paths> paths;
  std::vector<Judgement> all;
  for (const Stack& stack : samples.stacks) {
    const Judgement& each = all.emplace_back(
        paths.try_emplace(stack.details, program, stack.details)
            .first->second.Nearest(stack));
    for (const std::string& call : each.calls)
      (each.IsIdle() ? counts.idle : counts.other)[call] += stack.amount.count;
  }
  for (Judgement& each : all) {
    if (each.IsIdle() && counts.IsIdle(each.calls))
      each.fault = Fault::kOutsideLoops;
  }
  AddMissing(Paths(program, samples.details).all(), counts, all);
  if (samples.lost.count > 0)
    all.push_back({Fault::kLostStack, kAnyCall, samples.lost});
  return all;
}

}  // namespace plumbline::harness::sampled
