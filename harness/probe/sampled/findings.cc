// The one rule by which a profile passes or fails, and its report.
#include <algorithm>
#include <cmath>
#include <map>

#include "harness/probe/sampled/judge.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

constexpr double kFewestToPass = 50;

// By construct, and under kAnyCall in all.
struct Amounts : std::map<std::string, Amount> {
  void Add(const Judgement& each, double times = 1) {
    (*this)[kAnyCall].Add(each.amount, times);
    if (each.construct != kAnyCall)
      (*this)[each.construct].Add(each.amount, times);
  }
};

uint64_t Whole(double weight) {
  return static_cast<uint64_t>(std::ceil(std::min(weight, 1e15) - 1e-6));
}

// Whether `part` shares in a breach of the rule by `errors`.
bool Fails(const Amounts& part, const Amounts& errors, const Amounts& all,
           double tolerance, double fewest) {
  return std::ranges::any_of(part, [&](const auto& each) {
    const Amount wrong = errors.at(each.first);
    return wrong.count - 1e-6 > fewest - 1 &&
           wrong.weight - 1e-6 > all.at(each.first).weight *
                                     (each.first == kAnyCall ? tolerance : 0.5);
  });
}

std::string PatternText(const Program& program,
                        const std::vector<Judgement>& members) {
  double all = 0;
  std::map<std::string_view, double> weights;
  for (const Judgement& each : members) {
    for (size_t i = each.shown->details.contains(kCallerLines)
                        ? 0
                        : each.right.size() - 1;
         i < each.right.size(); ++i) {
      const int64_t line = each.shown->steps[i].line;
      const int64_t right = each.right[i].line;
      if (line == right || each.right[i].function < 0) continue;
      all += each.amount.weight;
      const Function& function =
          program.functions[each.shown->steps[i].function];
      // A wrong line can fit several.
      const std::pair<bool, const char*> patterns[] = {
          {line == 0, "absent"},
          {line > 0 &&
               (line < function.starts.front() || line > function.ends.back()),
           "a line outside the function, as of one that was inlined in it"},
          {IsAmong(line, function.ends), "the function's last line"},
          {IsAmong(line, function.starts), "the function's first line"},
          // A call takes at most three lines.
          {line > right && line <= right + 3,
           "a line just after that of the call"},
          {line + 1 == right, "the line before the call"}};
      for (const auto& [fits, pattern] : patterns)
        weights[pattern] += fits ? each.amount.weight : 0;
    }
  }
  const auto most = std::ranges::max_element(
      weights, {}, [](const auto& each) { return each.second; });
  if (most == weights.end() || 3 * most->second < 2 * all) return "";
  return Format(": it is {}{}", most->second < all ? "mostly " : "",
                most->first);
}

// Gives the group its commonest stack, and any pattern in its wrong lines.
void Illustrate(const Program& program, const std::vector<Judgement>& members,
                FailureGroup& group) {
  const Judgement& commonest = *std::ranges::max_element(
      members, {}, [](const Judgement& each) { return each.amount.weight; });
  if (commonest.fault == Fault::kWrongLine)
    group.summary += PatternText(program, members);
  const Outline outline(program);
  std::set<int64_t> lines;
  if (commonest.shown != nullptr) {
    group.example.push_back({"profiler", commonest.shown->printed});
    for (const Step& step : commonest.shown->steps) lines.insert(step.line);
  }
  std::string right;
  for (const Step& step : commonest.right) {
    right += Format(
        "{} (line {})\n",
        step.function == kMain ? "main"
        : step.function == kTopLevel
            ? "the top level"
            : outline.NameAt(program.functions[step.function], step.line),
        step.line);
    lines.insert(step.line);
  }
  if (!right.empty() && commonest.fault != Fault::kOutsideLoops)
    group.example.push_back({"right", right});
  if (!commonest.lack.empty())
    group.example.push_back({"samples", commonest.lack});
  std::string excerpt;
  for (const int64_t line : lines) {
    if (line > 0 && line <= std::ssize(outline.lines))
      excerpt += Format("{:>4} | {}\n", line, outline.lines[line - 1]);
  }
  if (!excerpt.empty()) group.example.push_back({"source", excerpt});
}

// The largest causes take the blame, until the rest would pass. Gives the rest.
Amounts AddGroups(const Program& program, const std::vector<Judgement>& wrong,
                  Amounts all, Report& report) {
  std::map<Fault, Amounts> by_fault;
  std::map<std::string, Amounts> by_id;
  std::map<std::string, std::vector<Judgement>> members;
  Amounts rest;
  for (const Judgement& each : wrong) by_fault[*each.fault].Add(each);
  for (const Judgement& each : wrong) {
    // A construct is named if plain calls are all but spared.
    Amounts& kind = by_fault[*each.fault];
    const bool is_special =
        kind[each.construct].count >= kFewest &&
        kind[each.construct].weight * all["plain"].weight >=
            4 * kind["plain"].weight * all[each.construct].weight;
    const std::string id =
        report
            .Group(CauseOf(*each.fault, is_special ? each.construct : kAnyCall))
            .id;
    by_id[id].Add(each);
    members[id].push_back(each);
    rest.Add(each);
  }
  std::ranges::stable_sort(
      report.groups, std::greater(),
      [&](const auto& group) { return by_id[group.id][kAnyCall].weight; });
  for (FailureGroup& group : report.groups) {
    group.warning =
        !Fails(by_id[group.id], rest, all, *report.tolerance, kFewest);
    for (const Judgement& each : members[group.id])
      rest.Add(each, group.warning ? 0 : -1);
    const Amount its = by_id[group.id][kAnyCall];
    group.Count(program.language, Whole(its.count > 0 ? its.count : its.weight))
        .ordinary = Whole(its.weight);
    Illustrate(program, members[group.id], group);
  }
  // A share is of its construct's samples, whatever time the others take.
  report.samples_with = [by_id, all](const std::string& id) mutable {
    return Fraction{Whole(by_id[id][kAnyCall].weight),
                    Whole(all[ConstructOf(id)].weight)};
  };
  return rest;
}

std::vector<std::string> Omissions(const Program& program,
                                   const Samples& samples) {
  const auto lacks = [&](Detail each) {
    return !samples.details.contains(each);
  };
  const auto is_cut = [&](const Stack& each) {
    return each.may_lack_root &&
           std::ranges::count(each.steps, std::ssize(program.functions) - 1,
                              &Step::function) == 0;
  };
  const std::pair<bool, const char*> all[] = {
      {samples.looked_up, "names and lines (it has addresses)"},
      {lacks(kCallerLines), lacks(kLeafLines) ? "lines" : "callers' lines"},
      {lacks(kFiles), "files"},
      {lacks(kInlinedFrames) &&
           std::ranges::any_of(program.functions, &Function::always_inlined),
       "inlined frames"},
      {lacks(kMainFrame) && Outline(program).main_call > 0, "main"},
      {std::ranges::any_of(samples.stacks, is_cut),
       "the root end of stacks that were cut"}};
  std::vector<std::string> omissions;
  for (const auto& [is_omitted, what] : all) {
    if (is_omitted) omissions.emplace_back(what);
  }
  return omissions;
}

}  // namespace

std::string ConstructOf(std::string_view id) {
  TakeWord(id, ".");
  return std::string(TakeWord(id, "."));
}

Report JudgeSamples(const Program& program, const Samples& samples,
                    double tolerance) {
  const Work wanted = samples.of_allocations ? Work::kAllocation : Work::kLoop;
  if (samples.of_allocations && !IsAmong(wanted, Outline(program).work))
    throw InputError(Format(
        "it is a profile of allocations, and the {} program's leaves make none",
        program.language));
  Amounts all;
  std::vector<Judgement> wrong;
  double checked = 0;
  double with_caller = 0;
  double outside = 0;
  double on_wanted_lines = 0;
  double commonest = 0;
  for (const Judgement& each : JudgeStacks(program, samples)) {
    all.Add(each);
    if (each.fault != Fault::kMissingSamples) checked += each.amount.count;
    if (each.shown != nullptr && each.shown->steps.size() > 1)
      with_caller += each.amount.count;
    if (each.fault) wrong.push_back(each);
    if (!each.fault) commonest = std::max(commonest, each.amount.count);
    if (each.work == wanted) on_wanted_lines += each.amount.count;
    // A stall gives much time to one true sample.
    if (!each.fault && each.work < wanted)
      outside += std::min(each.amount.weight, each.amount.count);
  }
  Report report = {"probe", "", "sample", "Language"};
  report.share_of = "the samples";
  report.tolerance = tolerance;
  report.looked_for = [](const std::string& id) {
    return !Contains(id, "_time.") && !Contains(id, "_bytes.");
  };
  VersionRow& row = report.rows.emplace_back(
      VersionRow{program.language, VersionRow::kRan, Whole(checked),
                 Whole(samples.unplaced.count + samples.elsewhere.count),
                 samples.format, Whole(checked)});
  Amounts rest = AddGroups(program, wrong, all, report);
  const double fewest = std::max(
      kFewestToPass,
      kDue * static_cast<double>(program.functions.back().routes.size()));
  const double total = checked + samples.unplaced.weight;
  // However exact the profiler, the program does a little outside its leaves.
  const double most_unsure = std::max(tolerance, kUsualTolerance);
  const std::pair<bool, std::string> doubts[] = {
      {with_caller < fewest,
       Format("the profile has {} with a caller in the program's functions, "
              "and it takes {}.{}",
              Counted(Whole(with_caller), "sample"), fewest,
              checked == 0 ? samples.hint : "")},
      {outside + samples.unplaced.weight > most_unsure * total,
       Format("{:.1f}% of the samples are outside the program's loops, as "
              "when leaves or lines are lost, and {:.1f}% have none of its "
              "functions. For a profile of allocations, add --allocations. If "
              "it has other work too, leave that out or raise --tolerance.",
              100 * outside / total, 100 * samples.unplaced.weight / total)},
      {samples.of_allocations && samples.details.contains(kLeafLines) &&
           on_wanted_lines < kFewest,
       "under 10 samples are on the lines where the leaves allocate."},
      // With few branches, a profile that has no lines can rightly be so.
      {2 * commonest > checked && program.functions.back().routes.size() > 3,
       "one stack has most of the samples. Either the program was stalled "
       "there, or the profiler repeats it."},
      {Fails(rest, rest, all, tolerance, 0),
       "too many samples are wrong for a pass, but too few to fail. Record "
       "more."}};
  for (const auto& [holds, doubt] : doubts) {
    if (!holds) continue;
    report.notes.push_back("Cannot pass it: " + doubt);
    row.state = VersionRow::kCouldNotRun;
    return report;
  }
  report.not_judged = Omissions(program, samples);
  if (!wrong.empty() && !program.advice.empty())
    report.notes.push_back(program.advice);
  return report;
}

}  // namespace plumbline::harness::sampled
