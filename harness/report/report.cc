#include "harness/report/report.h"

#include <algorithm>

#include "support/format.h"
#include "support/json_value.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

struct Counts {
  uint64_t failed = 0;
  uint64_t known = 0;
  uint64_t warnings = 0;
};

// Of one version, or of all if `python` is empty.
Counts CountsOf(const Report& report, const std::string& python) {
  Counts counts;
  for (const FailureGroup& group : report.groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (!python.empty() && cell.python != python) continue;
      (group.warning ? counts.warnings
       : cell.known  ? counts.known
                     : counts.failed) += cell.count;
    }
  }
  return counts;
}

std::string_view VerdictOf(const VersionRow& row, const Counts& counts) {
  if (counts.failed > 0) return "fail";
  if (row.state == VersionRow::kUnsupported) return "unsupported";
  if (counts.known > 0) return "known failures";
  return row.state == VersionRow::kRan && row.checked > 0 ? "pass" : "not run";
}

std::string Versions(const FailureGroup& group) {
  std::vector<std::string> names;
  for (const FailureGroup::Cell& cell : group.cells)
    names.push_back(cell.python);
  return Join(names, ", ");
}

uint64_t Total(const FailureGroup& group) {
  uint64_t total = 0;
  for (const FailureGroup::Cell& cell : group.cells) total += cell.count;
  return total;
}

std::string ExampleText(const FailureGroup& group) {
  std::vector<Fact> facts = group.example;
  if (!group.option.empty()) {
    facts.push_back({"option", "if this is on purpose, add " + group.option});
  }
  size_t width = 0;
  for (const Fact& fact : facts) width = std::max(width, fact.key.size() + 2);
  std::string text;
  for (const Fact& fact : facts) {
    std::string label = fact.key + ":";
    const std::string lines = PrintableLines(fact.text);
    for (const std::string_view line : SplitLines(lines)) {
      text += Format("{:<{}}{}\n", label, width, line);
      label.clear();
    }
  }
  return text;
}

// The options that would accept every failure, if there are such.
std::vector<std::string> AcceptingOptions(const Report& report) {
  std::vector<std::string> options;
  for (const FailureGroup& group : report.groups) {
    if (!group.Fails()) continue;
    if (group.option.empty()) return {};
    options.push_back(group.option);
  }
  return options;
}

std::string Matrix(const Report& report) {
  std::vector<std::vector<std::string>> table = {{"Python", "Checked", "Failed",
                                                  "Known", "Warnings",
                                                  "Skipped", "Verdict"}};
  for (const VersionRow& row : report.rows) {
    const Counts counts = CountsOf(report, row.python);
    const std::string_view verdict = VerdictOf(row, counts);
    table.push_back({Printable(row.python), WithCommas(row.checked),
                     WithCommas(counts.failed), WithCommas(counts.known),
                     WithCommas(counts.warnings), WithCommas(row.skipped),
                     verdict == "pass"   ? Paint(Colour::kGreen, "ok")
                     : verdict == "fail" ? Paint(Colour::kRed, "FAILED")
                                         : Paint(Colour::kYellow, verdict),
                     Printable(row.note)});
  }
  if (CountsOf(report, "").known == 0) {
    for (auto& row : table) row.erase(row.begin() + 3);
    return LayOutTable(table, "<>>>>");
  }
  return LayOutTable(table, "<>>>>>");
}

std::string Conclusion(const Report& report) {
  const int status = report.ExitStatus();
  if (report.CheckedNothing() && report.groups.empty()) {
    return Paint(Colour::kRed, "FAIL") +
           (status == 1 ? ": it supports no version, so nothing was checked\n"
                        : ": nothing could be checked\n");
  }
  uint64_t checked = 0;
  uint64_t skipped = 0;
  for (const VersionRow& row : report.rows) {
    checked += row.checked;
    skipped += row.skipped;
  }
  const Counts counts = CountsOf(report, "");
  return Format(
      "{}: {} checked, {} failed, {}{}, {} skipped\n",
      status == 0 ? Paint(Colour::kGreen, "PASS") : Paint(Colour::kRed, "FAIL"),
      Counted(checked, report.unit), WithCommas(counts.failed),
      counts.known > 0 ? WithCommas(counts.known) + " known, " : "",
      Counted(counts.warnings, "warning"), WithCommas(skipped));
}

}  // namespace

void FailureGroup::Count(const std::string& python, uint64_t count) {
  for (Cell& cell : cells) {
    if (cell.python != python) continue;
    cell.count += count;
    return;
  }
  cells.push_back({python, count});
}

bool FailureGroup::Fails() const {
  return !warning && std::any_of(cells.begin(), cells.end(),
                                 [](const Cell& cell) { return !cell.known; });
}

FailureGroup& Report::Group(const std::string& id, const std::string& summary) {
  for (FailureGroup& group : groups) {
    if (group.id == id) return group;
  }
  return groups.emplace_back(FailureGroup{id, summary});
}

bool Report::CheckedNothing() const {
  return std::all_of(rows.begin(), rows.end(),
                     [](const VersionRow& row) { return row.checked == 0; });
}

int Report::ExitStatus() const {
  if (CountsOf(*this, "").failed > 0 || !unexpected_passes.empty()) return 1;
  if (!CheckedNothing()) return 0;
  const bool could_not_run =
      std::any_of(rows.begin(), rows.end(), [](const VersionRow& row) {
        return row.state == VersionRow::kCouldNotRun;
      });
  return could_not_run || rows.empty() ? 2 : 1;
}

std::string Report::Text() const {
  std::string text = Format("plumbline {}: {}\n\n{}\n", command,
                            Excerpt(subject, 200), Matrix(*this));
  for (const FailureGroup& group : groups) {
    const std::string label = group.Fails() ? Paint(Colour::kRed, "FAILED")
                              : group.warning
                                  ? Paint(Colour::kYellow, "WARNING")
                                  : Paint(Colour::kYellow, "KNOWN");
    text += Format("{} {}: {}\n  {} on {}\n", label, group.id,
                   Printable(group.summary), Counted(Total(group), unit),
                   Printable(Versions(group)));
    if (group.Fails() || group.warning)
      text += Indent(ExampleText(group), "  ");
    text += "\n";
  }
  for (const std::string& entry : unexpected_passes) {
    text +=
        Format("{}: '{}' no longer fails; take it out of the known failures\n",
               Paint(Colour::kRed, "UNEXPECTED PASS"), Printable(entry));
  }
  for (const std::string& note : notes) text += PrintableLines(note) + "\n";
  if (const auto options = AcceptingOptions(*this); !options.empty()) {
    text += "Every failure fits a convention. To accept them, add: " +
            Join(options, " ") + "\n";
  }
  return text + Conclusion(*this);
}

Json Report::ToJson() const {
  Json versions = Json::array();
  for (const VersionRow& row : rows) {
    const Counts counts = CountsOf(*this, row.python);
    versions.push_back(Json::object({{"python", row.python},
                                     {"verdict", VerdictOf(row, counts)},
                                     {"checked", row.checked},
                                     {"failed", counts.failed},
                                     {"known", counts.known},
                                     {"warnings", counts.warnings},
                                     {"skipped", row.skipped},
                                     {"note", row.note}}));
  }
  Json causes = Json::array();
  for (const FailureGroup& group : groups) {
    Json counts = Json::object();
    for (const FailureGroup::Cell& cell : group.cells)
      counts[cell.python] = cell.count;
    Json example = Json::object();
    for (const Fact& fact : group.example) example[fact.key] = fact.text;
    causes.push_back(Json::object(
        {{"id", group.id},
         {"summary", group.summary},
         {"severity", group.Fails()   ? "failure"
                      : group.warning ? "warning"
                                      : "known"},
         {"option", group.option.empty() ? Json() : Json(group.option)},
         {"extreme", group.extreme},
         {"counts", counts},
         {"example", example}}));
  }
  return Json::object({{"version", 1},
                       {"command", command},
                       {"subject", subject},
                       {"ok", ExitStatus() == 0},
                       {"unit", unit},
                       {"versions", versions},
                       {"groups", causes},
                       {"accepting_options", AcceptingOptions(*this)},
                       {"unexpected_passes", unexpected_passes},
                       {"notes", notes}});
}

std::string Report::JUnit() const {
  std::string cases;
  size_t tests = 0;
  size_t failures = 0;
  size_t skips = 0;
  const auto add = [&](const std::string& name, std::string_view element,
                       const std::string& message, const std::string& body) {
    ++tests;
    failures += element == "failure" ? 1 : 0;
    skips += element == "skipped" ? 1 : 0;
    cases += Format(R"(    <testcase classname="plumbline.{}" name="{}">)",
                    command, EscapeMarkup(name));
    if (!element.empty()) {
      cases += Format(R"(<{0} message="{1}">{2}</{0}>)", element,
                      EscapeMarkup(message), EscapeMarkup(body));
    }
    cases += "</testcase>\n";
  };
  for (const VersionRow& row : rows) {
    const std::string verdict(VerdictOf(row, CountsOf(*this, row.python)));
    if (verdict == "fail" || verdict == "known failures") continue;
    add(row.python, verdict == "pass" ? "" : "skipped", verdict, row.note);
  }
  for (const FailureGroup& group : groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (group.warning) continue;
      add(cell.python + " " + group.id, cell.known ? "skipped" : "failure",
          (cell.known ? "known: " : "") + group.summary, ExampleText(group));
    }
  }
  for (const std::string& entry : unexpected_passes)
    add(entry, "failure", "unexpected pass", "");
  if (CheckedNothing())
    add("any version", "failure", "nothing was checked", "");
  return Format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"plumbline {}: {}\" tests=\"{}\" failures=\"{}\" "
      "errors=\"0\" "
      "skipped=\"{}\">\n{}  </testsuite>\n</testsuites>\n",
      command, EscapeMarkup(Excerpt(subject, 200)), tests, failures, skips,
      cases);
}

}  // namespace plumbline::harness
