#include "harness/check/check.h"

#include <algorithm>

#include "harness/runtime/install.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

constexpr size_t kShownFailures = 3;

bool Contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::vector<CheckStep> SortedSteps() {
  std::vector<CheckStep> steps = Registered<CheckStep>::All();
  std::stable_sort(
      steps.begin(), steps.end(),
      [](const CheckStep& a, const CheckStep& b) { return a.order < b.order; });
  return steps;
}

std::vector<CheckStep> ChooseSteps(const std::vector<std::string>& only) {
  for (const std::string& name : only) {
    if (Contains(CheckStepNames(), name)) continue;
    throw InputError(Format("--only {}: choose from {}", Excerpt(name),
                            Join(CheckStepNames(), ", ")));
  }
  std::vector<CheckStep> steps = SortedSteps();
  std::erase_if(steps, [&](const CheckStep& step) {
    return !only.empty() && !Contains(only, step.name);
  });
  return steps;
}

std::string_view Outcome(const CheckRow& row) {
  if (!row.failures.empty()) return "fail";
  return row.skipped.empty() ? "pass" : "skip";
}

size_t CountRows(const std::vector<CheckRow>& rows, std::string_view outcome) {
  return std::count_if(rows.begin(), rows.end(), [&](const CheckRow& row) {
    return Outcome(row) == outcome;
  });
}

std::string Remarks(const CheckRow& row) {
  std::string text;
  if (!row.skipped.empty()) {
    text += Format("Skipped {}: {}\n", row.what, row.skipped);
  }
  if (!row.note.empty()) text += row.note + "\n";
  for (size_t i = 0; i < std::min(row.failures.size(), kShownFailures); ++i) {
    text += Format("Failed: {}, against {}\n{}", row.what, row.against,
                   Indent(row.failures[i], "  "));
  }
  if (row.failures.size() > kShownFailures) {
    text += Format("  ... and {} more; --json lists them\n",
                   row.failures.size() - kShownFailures);
  }
  return PrintableLines(text);
}

}  // namespace

bool CheckReport::Failed() const { return CountRows(rows, "fail") > 0; }

bool CheckReport::CheckedNothing() const {
  return CountRows(rows, "skip") == rows.size();
}

std::string CheckReport::Text() const {
  std::vector<std::vector<std::string>> table = {
      {"Checked", "Against", "How many", "Verdict"}};
  std::string remarks;
  for (const CheckRow& row : rows) {
    const std::string_view outcome = Outcome(row);
    table.push_back({Printable(row.what), Printable(row.against),
                     row.count == 0 ? "-" : Counted(row.count, row.unit),
                     outcome == "pass"   ? Paint(Colour::kGreen, "ok")
                     : outcome == "skip" ? Paint(Colour::kYellow, "skipped")
                                         : Paint(Colour::kRed, "FAILED")});
    remarks += Remarks(row);
  }
  return Format("{}\n{}{}: {} passed, {} failed, {} skipped, in {}\n",
                LayOutTable(table), remarks,
                Failed() || CheckedNothing() ? Paint(Colour::kRed, "FAIL")
                                             : Paint(Colour::kGreen, "PASS"),
                CountRows(rows, "pass"), CountRows(rows, "fail"),
                CountRows(rows, "skip"), FormatDuration(seconds));
}

Json CheckReport::ToJson() const {
  Json checks = Json::array();
  for (const CheckRow& row : rows) {
    checks.push_back(Json::object({{"what", row.what},
                                   {"against", row.against},
                                   {"count", row.count},
                                   {"unit", row.unit},
                                   {"verdict", Outcome(row)},
                                   {"note", row.skipped + row.note},
                                   {"failures", row.failures}}));
  }
  return Json::object({{"version", 1},
                       {"ok", !Failed() && !CheckedNothing()},
                       {"passed", CountRows(rows, "pass")},
                       {"failed", CountRows(rows, "fail")},
                       {"skipped", CountRows(rows, "skip")},
                       {"seconds", seconds},
                       {"checks", checks}});
}

std::vector<std::string> CheckStepNames() {
  std::vector<std::string> names;
  for (const CheckStep& step : SortedSteps()) names.push_back(step.name);
  return names;
}

CheckReport RunCheck(const CheckOptions& options) {
  const double start = Now();
  const std::vector<CheckStep> steps = ChooseSteps(options.only);
  DataRoot();  // A broken installation is "could not run", not a finding.
  CheckContext context{ChoosePythons(options.pythons), options.full};
  double weight_left = 0;
  for (const CheckStep& step : steps) weight_left += step.weight;
  for (const CheckStep& step : steps) {
    const double left = std::max(start + options.seconds - Now(), 0.0);
    context.deadline =
        Now() + (step.weight > 0 ? left * step.weight / weight_left : 0);
    weight_left -= step.weight;
    try {
      step.run(context);
    } catch (const InputError& error) {
      context.rows.push_back({step.name, "-", 0, "", {error.what()}});
    }
  }
  for (CheckRow& row : context.rows) {
    if (row.count == 0 && Outcome(row) == "pass") {
      row.failures.emplace_back("nothing was checked");
    }
  }
  return {std::move(context.rows), Now() - start};
}

}  // namespace plumbline::harness
