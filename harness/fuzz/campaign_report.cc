// A campaign's ledger as text, and as a page.
#include <algorithm>

#include "harness/fuzz/ledger.h"
#include "harness/report/page.h"
#include "support/format.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

std::string Conclusion(const Ledger& ledger) {
  double seconds = 0;
  for (const Series& series : ledger.series) seconds += series.seconds;
  const size_t fixed = ledger.findings.size() - ledger.OpenFindings();
  const size_t known =
      std::ranges::count_if(ledger.findings, [&](const CampaignFinding& one) {
        return !one.fixed && ledger.IsKnown(one);
      });
  return Format("{}{}{} in {} and {} of fuzzing{}",
                Counted(ledger.OpenFindings(), "finding"),
                known > 0 ? Format(" ({} known)", known) : "",
                fixed > 0 ? Format(" (and {} fixed)", fixed) : "",
                Counted(ledger.Executions(), "execution"),
                FormatDuration(seconds),
                ledger.starved.empty() ? "" : "; the run was starved");
}

// "3 hits", and the versions of a user's decoder on which it was seen.
std::string Sightings(const CampaignFinding& finding) {
  const bool on_variants =
      !finding.users_fuzzer.empty() && finding.variants[0] != kAnyVariant;
  return Counted(finding.hits, "hit") +
         (on_variants ? " on " + Join(finding.variants, ", ") : "");
}

// What was got and wanted, or a sanitizer's headline.
std::string FirstLines(const std::string& report) {
  std::string text;
  const std::vector<std::string_view> lines = SplitLines(report);
  for (size_t i = 0; i < std::min<size_t>(lines.size(), 2); ++i) {
    if (!lines[i].starts_with("plumbline ")) text.append(lines[i]).append("\n");
  }
  return text;
}

std::string Chart(const Series& series) {
  constexpr double kLeft = 44, kRight = 312, kTop = 10, kBottom = 110;
  const auto most =
      static_cast<double>(std::max<uint64_t>(series.coverage(), 1));
  std::string path;
  for (const Series::Point& point : series.points) {
    const double x = kLeft + (kRight - kLeft) * point.seconds /
                                 std::max(series.seconds, 0.01);
    const double y =
        kBottom - (kBottom - kTop) * static_cast<double>(point.coverage) / most;
    path += path.empty() ? Format("M{:.1f} {}V{:.1f}", x, kBottom, y)
                         : Format("H{:.1f}V{:.1f}", x, y);
  }
  if (!path.empty()) path += Format("H{}", kRight);
  return Format(
      R"(<svg viewBox="0 0 320 130" role="img" aria-label="{0} edges after {1}">)"
      R"(<path class="axis" d="M44 10V110H312"/><path class="curve" d="{2}"/>)"
      R"(<text x="39" y="14" text-anchor="end">{0}</text>)"
      R"(<text x="39" y="112" text-anchor="end">0</text><text x="44" y="125">0s</text>)"
      R"(<text x="312" y="125" text-anchor="end">{1}</text></svg>)",
      WithCommas(series.coverage()), FormatDuration(series.seconds), path);
}

}  // namespace

std::string Ledger::Text(const std::string& folder) const {
  std::vector<TableRow> table = {
      {"Target", "Engine", "Time", "Executions", "Edges", "Corpus"}};
  for (const Series& one : series) {
    table.push_back({Printable(one.name), Printable(one.engine),
                     FormatDuration(one.seconds), WithCommas(one.executions),
                     WithCommas(one.coverage()), WithCommas(one.corpus_size)});
    if (!one.stability) continue;
    table.back().push_back(Format("{:.2f}%", *one.stability));
    table[0].resize(table.back().size(), "Stability");
  }
  std::string text = LayOutTable(table, "<<>>>>>") + "\n";
  for (const CampaignFinding& finding : findings) {
    if (finding.fixed || finding.missing) continue;
    text += Format(
        "{} in {}: {} ({})\n{}\n",
        IsKnown(finding) ? Paint(Colour::kYellow, "KNOWN")
                         : Paint(Colour::kRed, "FINDING"),
        Printable(finding.fuzzer), Printable(finding.cause),
        Printable(Sightings(finding)),
        Indent(PrintableLines(finding.meaning + FirstLines(finding.report) +
                              finding.command),
               "  "));
  }
  for (const std::string& reason : NotRun())
    text += Format("{}: {}\n", Paint(Colour::kYellow, "NOT RUN"),
                   Printable(reason));
  for (const std::string& reason : Starved())
    text += Format("{}: {}\n", Paint(Colour::kYellow, "STARVED"),
                   Printable(reason));
  return text + ToReport().Remarks() +
         Format("Report: {}/report.html\n", Printable(folder)) +
         Count().Footer(Conclusion(*this));
}

std::string Ledger::Html() const {
  std::string html = PageStart("Plumbline campaign");
  html += Format("<p class=\"{}\"><strong>{}</strong></p>\n",
                 Count().ok() ? "pass" : "fail", Conclusion(*this));
  for (const std::string& reason : NotRun())
    html += Format("<p>Not run: {}</p>\n", EscapeMarkup(reason));
  for (const std::string& reason : Starved())
    html += Format("<p>Starved: {}</p>\n", EscapeMarkup(reason));
  const std::string remarks = WithoutColour(ToReport().Remarks());
  for (const std::string_view remark : Split(remarks, "\n"))
    html += Format("<p>{}</p>\n", EscapeMarkup(remark));
  if (!findings.empty()) html += "<h2>Findings</h2>\n";
  for (const CampaignFinding& finding : findings) {
    html += Format(
        "<article><h3 class=\"{}\">{}{}</h3><small>{}, "
        "{}</small><pre>{}</pre><pre>{}</pre>"
        "To reproduce:<pre class=\"command\">{}</pre></article>\n",
        finding.fixed ? "pass" : "fail",
        finding.fixed      ? "Fixed: "
        : IsKnown(finding) ? "Known: "
                           : "",
        EscapeMarkup(finding.cause), EscapeMarkup(finding.fuzzer),
        EscapeMarkup(Sightings(finding)), EscapeMarkup(finding.meaning),
        EscapeMarkup(finding.report), EscapeMarkup(finding.command));
  }
  html += R"(<h2>Edges covered over time</h2>
<p><small>Each engine counts edges in its own way.</small></p>
<div class="grid">
)";
  for (const Series& one : series) {
    html += Format(
        "<figure><figcaption><strong>{}</strong><br><small>{}, {}, {}{}</small>"
        "</figcaption>{}</figure>\n",
        EscapeMarkup(one.name), EscapeMarkup(one.engine),
        Counted(one.executions, "execution"), Counted(one.corpus_size, "input"),
        one.stability ? Format(", {:.2f}% stability", *one.stability) : "",
        Chart(one));
  }
  return html + "</div>\n</html>\n";
}

}  // namespace plumbline::harness
