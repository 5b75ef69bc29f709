// The one rule by which a profile passes or fails.
#include <algorithm>
#include <cmath>

#include "harness/probe/sampled/judge.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

// Code that is due so many samples never has under a tenth of them by chance.
constexpr double kDue = 20;
constexpr double kFewestToPass = 50;

// By construct, and under kAnyCall in all.
struct Weights : std::map<std::string, double> {
  void Add(const std::string& construct, double weight) {
    (*this)[kAnyCall] += weight;
    if (construct != kAnyCall) (*this)[construct] += weight;
  }
};

uint64_t Whole(double weight) {
  return static_cast<uint64_t>(std::ceil(std::min(weight, 1e15) - 1e-6));
}

struct Census {
  Census(const Program& program, const Samples& samples) {
    const Judge judge(program, samples);
    std::vector<Judgement> idle;
    std::map<int, double> reached;
    std::map<int, Weights> lead;  // Of idle samples over others, by function.
    double working = 0;
    for (const Stack& stack : samples.stacks) {
      const Judgement each = judge(stack);
      const bool is_idle = !each.fault && each.work == Work::kNone;
      if (each.fault || is_idle) (is_idle ? idle : wrong).push_back(each);
      all.Add(each.construct, each.weight);
      working += each.work != Work::kNone ? each.weight : 0;
      allocating +=
          !each.fault && each.work == Work::kAllocation ? each.weight : 0;
      with_caller += stack.steps.size() > 1 ? each.weight : 0;
      for (const int function : each.reached) {
        reached[function] += each.weight;
        lead[function].Add(each.construct,
                           is_idle ? each.weight : -each.weight);
      }
    }
    // Such a stack is possible, but no call spends most of its time so.
    for (Judgement& each : idle) {
      each.fault = Fault::kOutsideLoops;
      if (std::ranges::any_of(each.reached, [&](int function) {
            return std::max(lead[function][kAnyCall],
                            lead[function][each.construct]) > 0;
          }))
        wrong.push_back(each);
      else
        outside += each.weight;
    }
    if (samples.lost > 0)
      wrong.push_back({Fault::kLostStack, kAnyCall, samples.lost});
    checked = all[kAnyCall] += samples.lost;
    std::map<int, double> due;
    const std::vector<Judgement> ways = judge.Ways(working);
    for (const Judgement& way : ways) {
      for (const int function : way.reached) due[function] += way.weight;
    }
    for (const Judgement& way : ways) {
      if (std::ranges::none_of(way.reached, [&](int function) {
            return due[function] >= kDue &&
                   10 * reached[function] < due[function];
          }))
        continue;
      all.Add(way.construct, way.weight);
      wrong.push_back(way);
    }
  }

  // Whether `part` shares in a breach of the rule by `errors`.
  bool Fails(Weights& errors, const Weights& part, double tolerance,
             double fewest) {
    return std::ranges::any_of(part, [&](const auto& each) {
      const double weight = errors[each.first] - 1e-6;
      return weight > fewest - 1 &&
             weight >
                 all[each.first] * (each.first == kAnyCall ? tolerance : 0.5);
    });
  }

  std::vector<Judgement> wrong;
  Weights all;  // With the samples that are missing.
  double checked = 0;
  double with_caller = 0;
  // Of the right ones.
  double outside = 0;
  double allocating = 0;
};

// The largest causes take the blame, until the rest would pass. Gives the rest.
Weights AddGroups(const Program& program, const Samples& samples,
                  Census& census, Report& report) {
  std::map<Fault, Weights> by_fault;
  std::map<std::string, Weights> by_id;
  std::map<std::string, std::vector<Judgement>> members;
  Weights rest;
  for (const Judgement& each : census.wrong)
    by_fault[*each.fault].Add(each.construct, each.weight);
  for (const Judgement& each : census.wrong) {
    // A construct is named if plain calls are all but spared.
    Weights& kind = by_fault[*each.fault];
    const bool is_special = kind[each.construct] >= kFewest &&
                            kind[each.construct] * census.all["plain"] >=
                                4 * kind["plain"] * census.all[each.construct];
    const std::string id =
        report
            .Group(CauseOf(*each.fault, is_special ? each.construct : kAnyCall))
            .id;
    by_id[id].Add(each.construct, each.weight);
    members[id].push_back(each);
    rest.Add(each.construct, each.weight);
  }
  std::ranges::stable_sort(
      report.groups, std::greater(),
      [&](const auto& group) { return by_id[group.id][kAnyCall]; });
  for (FailureGroup& group : report.groups) {
    group.warning =
        !census.Fails(rest, by_id[group.id], *report.tolerance, kFewest);
    for (const auto& [construct, weight] : by_id[group.id])
      rest[construct] -= group.warning ? 0 : weight;
    const uint64_t count = Whole(by_id[group.id][kAnyCall]);
    group.Count(program.language, count).ordinary = count;
    Illustrate(program, samples, members[group.id], group);
  }
  // A share is of its construct's samples, whatever time the others take.
  report.samples_with = [by_id,
                         all = census.all](const std::string& id) mutable {
    return Fraction{Whole(by_id[id][kAnyCall]), Whole(all[ConstructOf(id)])};
  };
  return rest;
}

}  // namespace

std::string ConstructOf(std::string_view id) {
  TakeWord(id, ".");
  return std::string(TakeWord(id, "."));
}

Report JudgeSamples(const Program& program, const Samples& samples,
                    double tolerance) {
  if (samples.of_allocations &&
      !IsAmong(Work::kAllocation, Outline(program).work))
    throw InputError(Format(
        "it is a profile of allocations, and the {} program's leaves make none",
        program.language));
  Census census(program, samples);
  Report report = {"probe", "", "sample", "Language"};
  report.share_of = "the samples";
  report.tolerance = tolerance;
  report.looked_for = [](const std::string& id) {
    return !Contains(id, "_time.") && !Contains(id, "_bytes.");
  };
  VersionRow& row = report.rows.emplace_back(
      VersionRow{program.language, VersionRow::kRan, Whole(census.checked),
                 Whole(samples.unplaced + samples.elsewhere), samples.format,
                 Whole(census.checked)});
  Weights rest = AddGroups(program, samples, census, report);
  const double fewest = std::max(
      kFewestToPass,
      kDue * static_cast<double>(program.functions.back().routes.size()));
  const double allocating = samples.of_allocations ? 0 : census.allocating;
  const double unsure = census.outside + allocating + samples.unplaced;
  const double total = census.checked + samples.unplaced;
  const std::pair<bool, std::string> doubts[] = {
      {census.with_caller < fewest,
       Format("the profile has {} with a caller in the program's functions, "
              "and it takes {}.{}",
              Counted(Whole(census.with_caller), "sample"), fewest,
              census.checked == 0 ? samples.hint : "")},
      {2 * allocating > census.checked,
       "most samples are on the lines that allocate. If it is a profile of "
       "allocations, add --allocations."},
      {2 * unsure > total,
       "most samples are not in the program's loops. If they are of other "
       "threads, record only its own."},
      {census.Fails(rest, Weights(rest), tolerance, 1),
       Format("too many samples are wrong for a pass, but it takes {} to fail. "
              "Record more.",
              kFewest)}};
  for (const auto& [holds, doubt] : doubts) {
    if (!holds) continue;
    report.notes.push_back("Cannot pass it: " + doubt);
    row.state = VersionRow::kCouldNotRun;
    return report;
  }
  report.not_judged = Omissions(program, samples);
  if (unsure > kUsualTolerance * total)
    report.not_judged.push_back(
        Format("whether {:.0f}% of the samples belong outside the loops",
               100 * unsure / total));
  if (!census.wrong.empty() && !program.advice.empty())
    report.notes.push_back(program.advice);
  return report;
}

}  // namespace plumbline::harness::sampled
