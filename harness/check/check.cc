#include "harness/check/check.h"

#include <algorithm>

#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

constexpr size_t kShownFailures = 3;

std::vector<CheckStep> ChooseSteps(const std::vector<std::string>& only) {
  for (const std::string& name : only) {
    if (!IsAmong(name, CheckStepNames()))
      FailUnknown("step", name, CheckStepNames());
  }
  std::vector<CheckStep> steps = Registered<CheckStep>::All();
  std::ranges::stable_sort(steps, {}, &CheckStep::order);
  std::erase_if(steps, [&](const CheckStep& step) {
    return !only.empty() && !IsAmong(step.name, only);
  });
  return steps;
}

std::string_view Outcome(const CheckRow& row) {
  if (!row.failures.empty()) return "fail";
  if (!row.not_run.empty()) return "not run";
  return row.skipped.empty() ? "pass" : "skip";
}

std::string Remarks(const CheckRow& row) {
  std::string text;
  if (!row.skipped.empty()) {
    text += Format("Skipped {}: {}\n", row.what, row.skipped);
  }
  if (!row.not_run.empty())
    text += Format("Could not run {}: {}\n", row.what, row.not_run);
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

std::vector<Go> CheckContext::Gos(const std::string& what,
                                  const std::string& unit) {
  std::vector<Go> gos = FindGos();
  std::erase_if(gos, [](const Go& go) { return !go.IsSupported(); });
  if (gos.empty())
    rows.push_back(
        {what, "real Go", 0, unit, {}, "no Go from 1.17 to 1.27 was found"});
  if (!full && !gos.empty()) gos = {gos.back()};
  return gos;
}

void CheckContext::Add(CheckRow row,
                       const std::function<void(CheckRow&)>& check) {
  progress.Show(row.what + ": " + row.against);
  try {
    check(row);
  } catch (const Unavailable& reason) {
    row.skipped = reason.what();
  } catch (const InputError& error) {
    row.not_run = error.what();
  }
  rows.push_back(std::move(row));
}

void RequireTool(const std::string& tool) {
  if (!FindProgram(tool)) throw Unavailable(tool + " is not on PATH");
}

Tally CheckReport::Count() const {
  const auto count = [&](std::string_view outcome) -> uint64_t {
    return std::ranges::count(rows, outcome, Outcome);
  };
  return {count("pass"), count("fail"), count("skip"), count("not run")};
}

std::string CheckReport::Text() const {
  std::vector<std::vector<std::string>> table = {
      {"Checked", "Against", "How many", "Verdict"}};
  std::string remarks;
  for (const CheckRow& row : rows) {
    const std::string_view outcome = Outcome(row);
    table.push_back(
        {Printable(row.what), Printable(row.against),
         row.count == 0 ? "-" : Counted(row.count, row.unit),
         outcome == "pass" ? Paint(Colour::kGreen, "ok")
         : outcome == "skip"
             ? Paint(Colour::kYellow, "skipped")
             : Paint(Colour::kRed, outcome == "fail" ? "FAILED" : "NOT RUN")});
    remarks += Remarks(row);
  }
  return LayOutTable(table) + "\n" + remarks +
         Count().Footer(Count().Counts() + ", in " + FormatDuration(seconds));
}

Json CheckReport::ToJson() const {
  Json checks = Json::array();
  for (const CheckRow& row : rows) {
    checks.push_back(
        Json::object({{"what", row.what},
                      {"against", row.against},
                      {"count", row.count},
                      {"unit", row.unit},
                      {"verdict", Outcome(row)},
                      {"note", row.skipped + row.not_run + row.note},
                      {"failures", row.failures}}));
  }
  return Json::object({{"version", 1},
                       {"ok", Count().ok()},
                       {"passed", Count().passed},
                       {"failed", Count().failed},
                       {"skipped", Count().skipped},
                       {"not_run", Count().not_run},
                       {"seconds", seconds},
                       {"checks", checks}});
}

std::vector<std::string> CheckStepNames() {
  return Map(ChooseSteps({}), &CheckStep::name);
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
      context.rows.push_back(
          {.what = step.name, .against = "-", .not_run = error.what()});
    }
  }
  for (CheckRow& row : context.rows) {
    if (row.count == 0 && Outcome(row) == "pass") {
      row.not_run = "nothing was checked";
    }
  }
  return {std::move(context.rows), Now() - start};
}

}  // namespace plumbline::harness
