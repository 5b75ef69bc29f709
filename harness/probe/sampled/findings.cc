#include "harness/probe/sampled/judge.h"

#include <algorithm>
#include <set>

#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

constexpr uint64_t kFewestSamples = 50;
constexpr uint64_t kFewestToFail = 10;
constexpr uint64_t kPercentToFail = 2;
constexpr uint64_t kPercentOfLeafCallersToFail = 20;
// Leaves spin for a millisecond, so no race spoils most samples.
constexpr uint64_t kPercentToFailIfInexact = 50;

// The samples that have one fault.
struct Finding {
  uint64_t count = 0;
  std::map<std::string_view, uint64_t> patterns;  // Of wrong lines.
  uint64_t example_count = 0;
  const Steps* example = nullptr;
  Steps nearest;
  uint64_t wrong_lines = 0;

  void Add(const Finding& more) {
    count += more.count;
    wrong_lines += more.wrong_lines;
    for (const auto& [pattern, samples] : more.patterns)
      patterns[pattern] += samples;
    if (more.example_count <= example_count) return;
    example_count = more.example_count;
    example = more.example;
    nearest = more.nearest;
  }
};

// A wrong line can fit several patterns.
void CountPatterns(const Program& program, const Steps& shown,
                   Finding& finding) {
  for (size_t i = 0; i < shown.size(); ++i) {
    const int64_t line = shown[i].line;
    const int64_t right = finding.nearest[i].line;
    if (line == right) continue;
    finding.wrong_lines += finding.count;
    const Function& function = program.functions[shown[i].function];
    const auto among = [&](const std::vector<int>& lines) {
      return IsAmong(line, lines);
    };
    const std::pair<bool, const char*> patterns[] = {
        {line < function.starts.front() || line > function.ends.back(),
         "a line outside the function, as of one that was inlined in it"},
        {among(function.ends), "the function's last line"},
        {among(function.starts), "the function's first line"},
        // A call takes at most three lines.
        {line > right && line <= right + 3,
         "a line just after that of the call"},
        {line + 1 == right, "the line before the call"}};
    for (const auto& [fits, pattern] : patterns)
      finding.patterns[pattern] += fits ? finding.count : 0;
  }
}

std::string PatternText(const Finding& finding) {
  const auto most = std::ranges::max_element(
      finding.patterns,
      [](const auto& a, const auto& b) { return a.second < b.second; });
  if (most == finding.patterns.end() ||
      3 * most->second < 2 * finding.wrong_lines)
    return "";
  return Format(": it is {}{}",
                most->second < finding.wrong_lines ? "mostly " : "",
                most->first);
}

std::vector<Fact> ExampleOf(const Program& program, const Samples& samples,
                            const Finding& finding) {
  const std::vector<std::string_view> source = SplitLines(program.text);
  std::string shown;
  std::string right;
  std::set<int64_t> lines;
  for (const Step& step : *finding.example) {
    const std::string& text = samples.printed.at(step);
    shown += step.line == 0 || Contains(text, Format(":{}", step.line))
                 ? text + "\n"
                 : Format("{} (line {})\n", text, step.line);
    lines.insert(step.line);
  }
  for (const Step& step : finding.nearest) {
    const Function& function = program.functions[step.function];
    right += step.line == 0
                 ? Format("{} (lines {} to {})\n", function.name,
                          function.starts.front(), function.ends.back())
                 : Format("{} (line {})\n", function.name, step.line);
    lines.insert(step.line);
  }
  std::string excerpt;
  for (const int64_t line : lines) {
    if (line > 0 && line <= std::ssize(source))
      excerpt += Format("{:>4} | {}\n", line, source[line - 1]);
  }
  return {{"profiler", shown}, {"right", right}, {"source", excerpt}};
}

using Counts = std::map<std::string, uint64_t>;
using ByConstruct = std::map<std::string_view, Finding>;

// A construct is named if plain calls are spared. Strays are kept apart, so
// that ids are the same from run to run.
ByConstruct Grouped(const ByConstruct& all, const Counts& judged,
                    Accuracy accuracy, bool fails) {
  const auto is_common = [&](std::string_view construct) {
    const uint64_t count =
        all.contains(construct) ? all.at(construct).count : 0;
    return count > 0 && !construct.empty() &&
           (accuracy == Accuracy::kExact ||
            (count >= 5 &&
             100 * count >=
                 kPercentToFail * judged.at(std::string(construct))));
  };
  const bool is_general =
      is_common("plain") ||
      (fails && std::ranges::none_of(all, [&](const auto& each) {
         return is_common(each.first);
       }));
  ByConstruct groups;
  for (const auto& [construct, finding] : all)
    groups[is_general             ? kAnyCall
           : is_common(construct) ? construct
                                  : "stray"]
        .Add(finding);
  return groups;
}

}  // namespace

std::string ConstructOf(std::string_view id) {
  TakeWord(id, ".");
  return std::string(TakeWord(id, "."));
}

Report JudgeSamples(const Program& program, const Samples& samples,
                    Accuracy accuracy) {
  Report report = {"probe", "", "sample", "Language"};
  report.share_of = "the samples";
  VersionRow& row =
      report.rows.emplace_back(VersionRow{program.language, VersionRow::kRan, 0,
                                          samples.elsewhere, samples.format});
  const Judge judge(program, samples.omits_inlined);
  Counts judged;  // By construct.
  Counts wrong;   // By cause.
  std::map<Fault, ByConstruct> found;
  uint64_t with_caller = 0;
  for (const auto& [stack, count] : samples.counts) {
    const Judgement judgement = judge(stack.first, stack.second);
    row.checked += count;
    with_caller += stack.first.size() > 1 ? count : 0;
    judged[std::string(judgement.construct)] += count;
    if (!judgement.fault) continue;
    Finding finding = {count, {}, count, &stack.first, judgement.nearest};
    if (judgement.fault == Fault::kWrongLine)
      CountPatterns(program, stack.first, finding);
    found[*judgement.fault][judgement.construct].Add(finding);
  }
  const auto no_verdict = [&](const char* which, uint64_t count) {
    report.notes.push_back(
        Format("Cannot judge: the profile has {} {}, and it takes {}.{}",
               Counted(count, "sample"), which, kFewestSamples,
               row.checked == 0 && samples.of_another_program
                   ? " It seems to be of a program with another seed, language "
                     "or --only."
                   : ""));
    report.groups.clear();
    row = {row.variant, VersionRow::kCouldNotRun, 0, row.skipped + row.checked,
           row.note};
    return report;
  };
  if (row.checked < kFewestSamples)
    return no_verdict("in the program's functions", row.checked);
  row.ordinary = row.checked;
  report.notes = samples.notes;
  for (const auto& [fault, by_construct] : found) {
    uint64_t total = 0;
    for (const auto& [construct, finding] : by_construct)
      total += finding.count;
    const uint64_t percent =
        accuracy == Accuracy::kInexact    ? kPercentToFailIfInexact
        : fault == Fault::kLeafCallerLost ? kPercentOfLeafCallersToFail
                                          : kPercentToFail;
    const bool fails =
        accuracy == Accuracy::kExact ||
        (total >= kFewestToFail && 100 * total >= percent * row.checked);
    for (const auto& [construct, finding] :
         Grouped(by_construct, judged, accuracy, fails)) {
      FailureGroup& group = report.Group(CauseOf(fault, construct));
      wrong[group.id] = finding.count;
      group.summary += PatternText(finding);
      group.warning = !fails || construct == "stray";
      group.Count(row.variant, finding.count).ordinary = finding.count;
      group.example = ExampleOf(program, samples, finding);
    }
  }
  // A share is of its construct's samples, whatever time the others take.
  judged[kAnyCall] = row.checked;
  report.samples_with = [judged, wrong](const std::string& id) mutable {
    return Fraction{wrong[id], judged[ConstructOf(id)]};
  };
  std::ranges::stable_sort(report.groups,
                           [](const FailureGroup& a, const FailureGroup& b) {
                             return std::pair(a.warning, b.cells[0].count) <
                                    std::pair(b.warning, a.cells[0].count);
                           });
  if (with_caller < kFewestSamples && report.Count().ok())
    return no_verdict("in which one of its functions calls another",
                      with_caller);
  if (!found.empty() && accuracy == Accuracy::kInexact)
    report.notes.emplace_back(
        "This mode is inexact by design, so a fault fails only if half of the "
        "samples have it.");
  if (!found.empty() && !program.advice.empty())
    report.notes.push_back(program.advice);
  return report;
}

}  // namespace plumbline::harness::sampled
