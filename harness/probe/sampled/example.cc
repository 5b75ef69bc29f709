// The words of a report on a sampled profile.
#include <algorithm>

#include "harness/probe/sampled/judge.h"
#include "support/format.h"

namespace plumbline::harness::sampled {
namespace {

std::string PatternText(const Program& program, const Samples& samples,
                        const std::vector<Judgement>& members) {
  double all = 0;
  std::map<std::string_view, double> weights;
  for (const Judgement& each : members) {
    for (size_t i = samples.Has(kCallerLines) ? 0 : each.right.size() - 1;
         i < each.right.size(); ++i) {
      const int64_t line = each.shown->steps[i].line;
      const int64_t right = each.right[i].line;
      if (line == right || each.right[i].function < 0) continue;
      all += each.weight;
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
        weights[pattern] += fits ? each.weight : 0;
    }
  }
  const auto most = std::ranges::max_element(
      weights, {}, [](const auto& each) { return each.second; });
  if (most == weights.end() || 3 * most->second < 2 * all) return "";
  return Format(": it is {}{}", most->second < all ? "mostly " : "",
                most->first);
}

}  // namespace

void Illustrate(const Program& program, const Samples& samples,
                const std::vector<Judgement>& members, FailureGroup& group) {
  const Judgement& commonest =
      *std::ranges::max_element(members, {}, &Judgement::weight);
  if (commonest.fault == Fault::kWrongLine)
    group.summary += PatternText(program, samples, members);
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
  std::string excerpt;
  for (const int64_t line : lines) {
    if (line > 0 && line <= std::ssize(outline.lines))
      excerpt += Format("{:>4} | {}\n", line, outline.lines[line - 1]);
  }
  if (!excerpt.empty()) group.example.push_back({"source", excerpt});
}

std::vector<std::string> Omissions(const Program& program,
                                   const Samples& samples) {
  const bool inlines =
      std::ranges::any_of(program.functions, &Function::always_inlined);
  const std::pair<bool, const char*> all[] = {
      {samples.looked_up, "names and lines (it has addresses)"},
      {!samples.Has(kCallerLines),
       samples.Has(kLeafLines) ? "callers' lines" : "lines"},
      {!samples.Has(kFiles), "files"},
      {!samples.Has(kInlinedFrames) && inlines, "inlined frames"},
      {!samples.Has(kMainFrame) && Outline(program).main_call > 0, "main"},
      {std::ranges::any_of(samples.stacks,
                           [&](const Stack& each) {
                             return each.may_lack_root &&
                                    std::ranges::count(
                                        each.steps,
                                        std::ssize(program.functions) - 1,
                                        &Step::function) == 0;
                           }),
       "the root end of stacks that were cut"}};
  std::vector<std::string> omissions;
  for (const auto& [is_omitted, what] : all) {
    if (is_omitted) omissions.emplace_back(what);
  }
  return omissions;
}

}  // namespace plumbline::harness::sampled
