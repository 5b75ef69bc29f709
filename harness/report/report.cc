#include "harness/report/report.h"

#include <algorithm>
#include <map>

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

// Of one version, or of all if `variant` is empty.
Counts CountsOf(const Report& report, const std::string& variant) {
  Counts counts;
  for (const FailureGroup& group : report.groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (!variant.empty() && cell.variant != variant) continue;
      counts.known += cell.known;
      (group.warning ? counts.warnings : counts.failed) +=
          cell.count - cell.known;
    }
  }
  return counts;
}

std::string_view VerdictOf(const VersionRow& row, const Counts& counts) {
  if (counts.failed > 0) return "fail";
  if (row.state == VersionRow::kUnsupported) return "unsupported";
  if (row.state == VersionRow::kCouldNotRun) return "not run";
  if (row.state == VersionRow::kSkipped) return "skipped";
  if (counts.known > 0) return "known failures";
  return row.checked > 0 ? "pass" : "not run";
}

std::string FactsText(const std::vector<Fact>& facts) {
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

std::string ExampleText(const FailureGroup& group) {
  return Join(Map(group.Examples(), FactsText), "\n");
}

Json FactsJson(const std::vector<Fact>& facts) {
  Json json = Json::object();
  for (const Fact& fact : facts) json[fact.key] = fact.text;
  return json;
}

std::string ShareText(const Report& report, const FailureGroup& group) {
  const auto share = report.Share(group);
  if (!share) return "";
  if (share->first == 0) return "; none on ordinary input";
  return Format(
      "; {:.3g}% of {}{}", 100 * share->first, report.share_of,
      group.cells.size() > 1 ? ", on " + Printable(share->second) : "");
}

// The options that would accept every failure, if there are such.
std::vector<std::string> AcceptingOptions(const Report& report) {
  std::vector<std::string> options;
  for (const FailureGroup& group : report.groups) {
    if (!group.Fails()) continue;
    if (group.option.empty()) return {};
    if (!IsAmong(group.option, options)) options.push_back(group.option);
  }
  return options;
}

bool SupportsNothing(const Report& report) {
  return !report.rows.empty() &&
         std::ranges::all_of(report.rows, [](const VersionRow& row) {
           return row.state == VersionRow::kUnsupported;
         });
}

std::string Conclusion(const Report& report) {
  if (SupportsNothing(report))
    return "it supports no version, so nothing was checked";
  uint64_t checked = 0;
  uint64_t skipped = 0;
  for (const VersionRow& row : report.rows) {
    checked += row.checked;
    skipped += row.skipped;
  }
  const Counts counts = CountsOf(report, "");
  std::string terms = report.tolerance
                          ? Format("; tolerance {:g}%", 100 * *report.tolerance)
                          : "";
  if (report.shares)
    terms += Format("; margin {:.1f} points", 100 * report.shares->Margin());
  if (!report.not_judged.empty())
    terms += "; not judged: " + Join(report.not_judged, ", ");
  return Format(
      "{}{} checked, {} failed, {}{}, {} skipped{}",
      report.Count().passed + counts.failed == 0 ? "nothing was answered; "
                                                 : "",
      Counted(checked, report.unit), WithCommas(counts.failed),
      counts.known > 0 ? WithCommas(counts.known) + " known, " : "",
      Counted(counts.warnings, "warning"), WithCommas(skipped), terms);
}

}  // namespace

FailureGroup::Cell& FailureGroup::Count(const std::string& variant,
                                        uint64_t count) {
  for (Cell& cell : cells) {
    if (cell.variant != variant) continue;
    cell.count += count;
    return cell;
  }
  return cells.emplace_back(Cell{variant, count});
}

uint64_t FailureGroup::Total() const {
  uint64_t total = 0;
  for (const Cell& cell : cells) total += cell.count;
  return total;
}

bool FailureGroup::Fails() const {
  return !warning && std::ranges::any_of(cells, [](const Cell& cell) {
    return cell.known < cell.count;
  });
}

std::vector<std::vector<Fact>> FailureGroup::Examples() const {
  std::vector<std::vector<Fact>> all = {example};
  if (!option.empty())
    all[0].push_back({"option", "if this is on purpose, add " + option});
  Append(all, other_examples);
  return all;
}

FailureGroup& Report::Group(const targets::Cause& cause) {
  for (FailureGroup& group : groups) {
    // A crash's id leaves out its line, and its summary has it.
    if (group.id != cause.id || group.reason != cause.reason ||
        (cause.breakdown && group.summary != cause.summary))
      continue;
    // What only some variants can add to it, such as a lookalike, is kept.
    if (cause.summary.starts_with(group.summary)) group.summary = cause.summary;
    return group;
  }
  return groups.emplace_back(FailureGroup{cause});
}

uint64_t Report::Answered(const VersionRow& row) const {
  uint64_t answered = row.checked;
  for (const FailureGroup& group : groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (group.breakdown && cell.variant == row.variant)
        answered -= std::min(answered, cell.count);
    }
  }
  return answered;
}

std::optional<std::pair<double, std::string>> Report::Share(
    const FailureGroup& group) const {
  std::optional<std::pair<double, std::string>> largest;
  for (const FailureGroup::Cell& cell : group.cells) {
    for (const VersionRow& row : rows) {
      if (row.variant != cell.variant || row.ordinary == 0) continue;
      const double share = static_cast<double>(cell.ordinary) /
                           static_cast<double>(row.ordinary);
      if (!largest || share >= largest->first) largest = {share, row.variant};
    }
  }
  return largest;
}

Tally Report::Count() const {
  Tally tally = {.not_run = undecided ? 1U : 0U};
  tally.failed = CountsOf(*this, "").failed + unexpected_passes.size() +
                 (SupportsNothing(*this) ? 1 : 0);
  for (const VersionRow& row : rows) {
    tally.passed += Answered(row);
    tally.not_run += row.state == VersionRow::kCouldNotRun ? 1 : 0;
  }
  return tally;
}

std::string Report::Remarks() const {
  std::string text;
  for (const std::string& entry : unexpected_passes) {
    text += Format("{}: '{}' no longer fails as the known failures say\n",
                   Paint(Colour::kRed, "UNEXPECTED PASS"), Printable(entry));
  }
  for (const std::string& note : notes) text += PrintableLines(note) + "\n";
  return text;
}

std::vector<TableRow> Report::Table() const {
  std::vector<TableRow> table = {{runtime, "Checked", "Failed", "Known",
                                  "Warnings", "Skipped", "Verdict"}};
  for (const VersionRow& row : rows) {
    const Counts counts = CountsOf(*this, row.variant);
    const std::string_view verdict = VerdictOf(row, counts);
    table.push_back({Printable(row.variant), WithCommas(row.checked),
                     WithCommas(counts.failed), WithCommas(counts.known),
                     WithCommas(counts.warnings), WithCommas(row.skipped),
                     verdict == "pass"   ? Paint(Colour::kGreen, "ok")
                     : verdict == "fail" ? Paint(Colour::kRed, "FAILED")
                                         : Paint(Colour::kYellow, verdict),
                     Printable(row.note)});
  }
  if (CountsOf(*this, "").known == 0) {
    for (auto& row : table) row.erase(row.begin() + 3);
  }
  return table;
}

std::string Report::Heading(const FailureGroup& group) const {
  const std::string label = group.Fails()   ? Paint(Colour::kRed, "FAILED")
                            : group.warning ? Paint(Colour::kYellow, "WARNING")
                                            : Paint(Colour::kYellow, "KNOWN");
  return Format(
      "{} {}: {}\n  {} on {}{}\n", label, group.id, Printable(group.summary),
      Counted(group.Total(), unit),
      Printable(Join(Map(group.cells, &FailureGroup::Cell::variant), ", ")),
      ShareText(*this, group));
}

std::string Report::Footer() const {
  return Count().Footer(Conclusion(*this) +
                        (left_out.empty() ? "" : "; without " + left_out));
}

std::string Report::Text() const {
  const std::vector<TableRow> table = Table();
  std::string text =
      Format("plumbline {}: {}\n\n{}\n", command, Printable(subject),
             LayOutTable(table, "<" + std::string(table[0].size() - 2, '>')));
  if (shares)
    text += LayOutTable(shares->Table(), "<>>>>") + shares->Figures() + "\n";
  for (const FailureGroup& group : groups) {
    text += Heading(group);
    if (group.Fails() || group.warning)
      text += Indent(ExampleText(group), "  ");
    text += "\n";
  }
  text += Remarks();
  if (const auto options = AcceptingOptions(*this); !options.empty()) {
    text +=
        "Each finding, or its part on ordinary input, fits a convention. To "
        "accept them, add: " +
        Join(options, " ") + "\n";
  }
  return text + Footer();
}

Json Report::ToJson() const {
  std::string key = runtime;
  for (char& c : key) c = static_cast<char>(std::tolower(c));
  Json versions = Json::array();
  for (const VersionRow& row : rows) {
    const Counts counts = CountsOf(*this, row.variant);
    versions.push_back(Json::object({{key, row.variant},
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
      counts[cell.variant] = cell.count;
    const auto share = Share(group);
    causes.push_back(Json::object(
        {{"id", group.id},
         {"summary", group.summary},
         {"severity", group.Fails()   ? "failure"
                      : group.warning ? "warning"
                                      : "known"},
         {"option", group.option.empty() ? Json() : Json(group.option)},
         {"extreme", group.extreme},
         {"counts", counts},
         {"ordinary_share", share ? Json(share->first) : Json()},
         {"example", FactsJson(group.example)},
         {"other_examples", Map(group.other_examples, FactsJson)}}));
  }
  return Json::object({{"version", 1},
                       {"command", command},
                       {"subject", subject},
                       {"ok", Count().ok()},
                       {"unit", unit},
                       {"versions", versions},
                       {"groups", causes},
                       {"accepting_options", AcceptingOptions(*this)},
                       {"unexpected_passes", unexpected_passes},
                       {"tolerance", tolerance},
                       {"check", check.empty() ? Json() : Json(check)},
                       {"shares", shares ? shares->ToJson() : Json()},
                       {"not_judged", not_judged},
                       {"notes", notes}});
}

std::string Report::JUnit() const {
  std::string cases;
  size_t tests = 0;
  std::map<std::string_view, size_t> counts;
  const auto add = [&](const std::string& name, std::string_view element,
                       const std::string& message, const std::string& body) {
    ++tests;
    ++counts[element];
    cases += Format(R"(    <testcase classname="plumbline.{}" name="{}">)",
                    command, EscapeMarkup(name));
    if (!element.empty()) {
      cases += Format(R"(<{0} message="{1}">{2}</{0}>)", element,
                      EscapeMarkup(message), EscapeMarkup(body));
    }
    cases += "</testcase>\n";
  };
  for (const VersionRow& row : rows) {
    const std::string verdict(VerdictOf(row, CountsOf(*this, row.variant)));
    if (verdict == "fail" || verdict == "known failures") continue;
    add(row.variant,
        row.state == VersionRow::kCouldNotRun ? "error"
        : verdict == "pass"                   ? ""
                                              : "skipped",
        verdict, row.note);
  }
  for (const FailureGroup& group : groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (group.warning) continue;
      const bool known = cell.known == cell.count;
      add(cell.variant + " " + group.id, known ? "skipped" : "failure",
          (known ? "known: " : "") + group.summary, ExampleText(group));
    }
  }
  for (const std::string& entry : unexpected_passes)
    add(entry, "failure", "unexpected pass", "");
  if (undecided) add("known failures", "error", "write the file again", "");
  if (Count().passed == 0)
    add("any version", "failure", "nothing was checked", "");
  return Format(
      "  <testsuite name=\"plumbline {}: {}\" tests=\"{}\" failures=\"{}\" "
      "errors=\"{}\" "
      "skipped=\"{}\">\n{}  </testsuite>\n",
      command,
      EscapeMarkup(Printable(subject) +
                   (check.empty() || check == "stacks" ? "" : ", " + check)),
      tests, counts["failure"], counts["error"], counts["skipped"], cases);
}

}  // namespace plumbline::harness
