#include "harness/report/side_by_side.h"

#include "support/json_value.h"

namespace plumbline::harness {

std::string Gist(const Report& report) {
  const int status = report.Count().ExitStatus();
  if (status == kCouldNotRun) return Paint(Colour::kYellow, "no verdict");
  std::string verdict = status == kAllWell ? Paint(Colour::kGreen, "ok")
                                           : Paint(Colour::kRed, "FAILED");
  if (!report.shares) return verdict;
  return Format("{} ({:.0f}%, {:.0f}%)", verdict,
                100 * report.shares->Misplaced(),
                100 * report.shares->Distortion().value_or(0));
}

std::vector<TableRow> SideBySide::Table(
    const std::function<std::string(const Report&)>& cell) const {
  std::vector<TableRow> table = {{"Profiler"}};
  for (const Report& report : reports) {
    if (!IsAmong(report.check, table[0])) table[0].push_back(report.check);
  }
  for (const Report& report : reports) {
    const std::string name = Printable(report.subject);
    auto row = std::ranges::find_if(
        table, [&](const TableRow& each) { return each[0] == name; });
    if (row == table.end())
      row = table.insert(row, TableRow(table[0].size(), "-"));
    row->front() = name;
    row->at(std::ranges::find(table[0], report.check) - table[0].begin()) =
        cell(report);
  }
  return table;
}

Tally SideBySide::Count() const {
  Tally tally = {.skipped = absent ? absent->size() : 0};
  for (const Report& report : reports) {
    const int status = report.Count().ExitStatus();
    ++(status == kAllWell   ? tally.passed
       : status == kFinding ? tally.failed
                            : tally.not_run);
  }
  return tally;
}

std::string SideBySide::Footer() const {
  return single() ? reports[0].Footer()
                  : Count().Footer("of the checks, " + Count().Counts());
}

std::string SideBySide::Text() const {
  if (single()) return reports[0].Text();
  std::string text;
  for (const Report& report : reports) {
    if (!absent) {
      text += report.Text() + "\n";
    } else if (!report.Count().ok()) {
      // With their reproducers, many profilers' findings would fill pages.
      text += Format("{}, {}\n", Printable(report.subject), report.check);
      for (const FailureGroup& group : report.groups)
        text += group.Fails() ? Indent(report.Heading(group), "  ") : "";
      text +=
          (report.Count().failed > 0 ? "" : Indent(report.Remarks(), "  ")) +
          "\n";
    }
  }
  text += LayOutTable(Table(Gist)) + kGistLegend + "\n";
  if (!absent) return text + Footer();
  for (const std::string& each : *absent)
    text += Format("Skipped {}\n", Printable(each));
  return text +
         "Reproducers are in the page of --html, or in a probe of one "
         "profiler.\n" +
         Footer();
}

Json SideBySide::ToJson() const {
  if (single()) return reports[0].ToJson();
  return {{"version", 1},
          {"command", "probe"},
          {"ok", Count().ok()},
          {"reports", Map(reports, &Report::ToJson)},
          {"skipped", absent.value_or(std::vector<std::string>())}};
}

std::string SideBySide::JUnit() const {
  std::string xml =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const Report& report : reports) xml += report.JUnit();
  return xml + "</testsuites>\n";
}

}  // namespace plumbline::harness
