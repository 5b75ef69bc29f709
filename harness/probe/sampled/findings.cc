// The one rule by which a profile passes or fails.
#include <algorithm>
#include <cmath>

#include "harness/probe/sampled/example.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

// Code that is due so many samples never has under a tenth of them by chance.
constexpr double kDue = 30;

using Weights = std::map<std::string_view, double>;  // By construct.

double Sum(const Weights& weights) {
  double sum = 0;
  for (const auto& [construct, weight] : weights) sum += weight;
  return sum;
}

uint64_t Whole(double weight) {
  return static_cast<uint64_t>(std::ceil(std::min(weight, 1e15) - 1e-6));
}

class Verdict {
 public:
  Verdict(const Program& program, const Samples& samples, double tolerance)
      : program_(program),
        samples_(samples),
        outline_(program),
        tolerance_(tolerance) {
    const Judge judge(program, samples);
    std::vector<std::pair<Wrong, std::set<int>>> idle;
    std::map<int, double> reached;
    std::map<int, Weights> idle_lead;  // Idle samples less others, by function.
    for (const Stack& stack : samples.stacks) {
      const Judgement judgement = judge(stack);
      const bool is_idle = !judgement.fault && judgement.work == Work::kNone;
      const Wrong each = {judgement.fault.value_or(Fault::kOutsideLoops),
                          judgement.construct, stack.weight, &stack,
                          judgement.nearest};
      if (judgement.fault) wrong_.push_back(each);
      if (is_idle) idle.emplace_back(each, judgement.reached);
      judged_[each.construct] += stack.weight;
      work_[judgement.work] += stack.weight;
      if (stack.steps.size() > 1) with_caller_ += stack.weight;
      for (const int function : judgement.reached) {
        reached[function] += stack.weight;
        idle_lead[function][each.construct] +=
            is_idle ? stack.weight : -stack.weight;
      }
    }
    // Such a stack is possible, but no function spends most of its time so.
    for (const auto& [each, functions] : idle) {
      if (std::ranges::any_of(functions, [&, construct =
                                                 each.construct](int function) {
            return Sum(idle_lead[function]) > 0 ||
                   (!construct.empty() && idle_lead[function][construct] > 0);
          }))
        wrong_.push_back(each);
    }
    judged_[""] += samples.lost;
    checked_ = Sum(judged_);
    if (samples.lost > 0)
      wrong_.push_back({Fault::kLostStack, "", samples.lost});
    FindMissing(judge.paths(), reached);
  }

  Report Give() && {
    Report report = {"probe", "", "sample", "Language"};
    report.share_of = "the samples";
    report.tolerance = tolerance_;
    report.not_judged = Omissions(program_, samples_);
    VersionRow& row = report.rows.emplace_back(
        VersionRow{program_.language, VersionRow::kRan, Whole(checked_),
                   Whole(samples_.unplaced + samples_.elsewhere),
                   samples_.format, Whole(checked_)});
    const bool can_fail = !samples_.of_allocations || outline_.allocates;
    if (can_fail) AddGroups(report);
    const std::string doubt =
        can_fail ? Doubt() : "the leaves of this program allocate nothing.";
    if (report.Count().failed == 0 && !doubt.empty()) {
      report.notes.push_back("Cannot judge: " + doubt);
      row = {row.variant, VersionRow::kCouldNotRun, 0,
             row.skipped + row.checked, row.note};
      report.groups.clear();
      report.not_judged.clear();
    } else if (!wrong_.empty() && !program_.advice.empty()) {
      report.notes.push_back(program_.advice);
    }
    return report;
  }

 private:
  void FindMissing(const std::vector<Judge::Path>& paths,
                   std::map<int, double>& reached) {
    const double working = work_[Work::kLoop] + work_[Work::kAllocation];
    std::map<int, double> due;
    std::vector<Wrong> ways;
    for (const Judge::Path& path : paths) {
      if (path.share == 0 || path.construct == program_.may_skip) continue;
      Wrong& way = ways.emplace_back(
          Wrong{Fault::kMissingSamples, path.construct, working * path.share});
      for (const Judge::Hop& hop : path.hops) {
        if (way.right.empty() || way.right.back().function != hop.call.function)
          due[hop.call.function] += way.weight;
        way.right.push_back(hop.call);
        // What a loop calls may take next to no time.
        if (outline_.WorkAt(hop.call.line) == Work::kLoop) break;
      }
    }
    for (const Wrong& way : ways) {
      if (std::ranges::none_of(way.right, [&](const Step& step) {
            return step.function >= 0 && due[step.function] >= kDue &&
                   10 * reached[step.function] < due[step.function];
          }))
        continue;
      judged_[way.construct] += way.weight;
      wrong_.push_back(way);
    }
  }

  // Whether `wrong` breaks the rule, in all or in a construct that `part` has.
  bool Fails(Weights wrong, const Weights& part, double fewest = kFewest) {
    return (Whole(Sum(wrong)) >= Whole(fewest) &&
            Sum(wrong) > tolerance_ * checked_ + 1e-6) ||
           std::ranges::any_of(part, [&](const auto& each) {
             const double weight = wrong[each.first];
             return !each.first.empty() && Whole(weight) >= Whole(fewest) &&
                    2 * weight > judged_[each.first];
           });
  }

  void AddGroups(Report& report) {
    std::map<Fault, Weights> by_fault;
    for (const Wrong& each : wrong_) {
      by_fault[each.fault][each.construct] += each.weight;
      all_wrong_[each.construct] += each.weight;
    }
    std::map<std::string, std::pair<Weights, std::vector<Wrong>>> groups;
    for (const Wrong& each : wrong_) {
      // A construct is named if plain calls are all but spared.
      Weights& weights = by_fault[each.fault];
      const bool is_special =
          !each.construct.empty() && weights[each.construct] >= kFewest &&
          weights[each.construct] * judged_["plain"] >=
              4 * weights["plain"] * judged_[each.construct];
      auto& [sums, members] =
          groups[report
                     .Group(CauseOf(each.fault,
                                    is_special ? each.construct : kAnyCall))
                     .id];
      sums[each.construct] += each.weight;
      members.push_back(each);
    }
    std::ranges::stable_sort(
        report.groups, std::greater(),
        [&](const auto& group) { return Sum(groups[group.id].first); });
    // The largest causes take the blame, until the rest would pass.
    Weights rest = all_wrong_;
    std::map<std::string, uint64_t> counts;
    for (FailureGroup& group : report.groups) {
      const auto& [sums, members] = groups[group.id];
      group.warning = !Fails(rest, sums);
      for (const auto& [construct, weight] : sums)
        rest[construct] -= group.warning ? 0 : weight;
      counts[group.id] = Whole(Sum(sums));
      group.Count(program_.language, counts[group.id]).ordinary =
          counts[group.id];
      Illustrate(program_, samples_, members, group);
    }
    // A share is of its construct's samples, whatever time the others take.
    for (const auto& [construct, weight] : judged_)
      counts[std::string(construct)] = Whole(weight);
    counts[kAnyCall] = Whole(Sum(judged_));
    report.samples_with = [counts](const std::string& id) mutable {
      return Fraction{counts[id], counts[ConstructOf(id)]};
    };
  }

  // What keeps a profile that does not fail from passing.
  std::string Doubt() {
    const auto branches =
        static_cast<double>(program_.functions.back().routes.size());
    if (const double fewest = kDue * std::max(branches, 2.0);
        with_caller_ < fewest)
      return Format(
          "the profile has {} in the program's functions{}, and it takes {}.{}",
          Counted(Whole(with_caller_), "sample"),
          checked_ > with_caller_ ? " with a caller" : "", fewest,
          checked_ == 0 ? samples_.hint : "");
    if (!samples_.of_allocations && 2 * work_[Work::kAllocation] > checked_)
      return "most samples are on the lines that allocate. If it is a profile "
             "of allocations, add --allocations.";
    if (2 * (work_[Work::kLoop] +
             (samples_.of_allocations ? work_[Work::kAllocation] : 0)) <
        checked_ + samples_.unplaced)
      return "most samples are not in the program's loops. If they are of "
             "other threads, record only its own.";
    return Fails(all_wrong_, all_wrong_, 1)
               ? Format(
                     "too many samples are wrong for a pass, but it takes {} "
                     "to fail. Record more.",
                     kFewest)
               : "";
  }

  const Program& program_;
  const Samples& samples_;
  Outline outline_;
  double tolerance_;
  std::vector<Wrong> wrong_;
  Weights all_wrong_;
  Weights judged_;  // With the samples that are missing.
  std::map<Work, double> work_;
  double checked_ = 0;
  double with_caller_ = 0;
};

}  // namespace

std::string ConstructOf(std::string_view id) {
  TakeWord(id, ".");
  return std::string(TakeWord(id, "."));
}

Report JudgeSamples(const Program& program, const Samples& samples,
                    double tolerance) {
  return Verdict(program, samples, tolerance).Give();
}

}  // namespace plumbline::harness::sampled
