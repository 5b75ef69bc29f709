#include "harness/report/page.h"

namespace plumbline::harness {
namespace {

constexpr const char* kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --line: #8885; --soft: #8881; --blue: #2f74d0; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
pre { background: var(--soft); padding: .6rem; margin: .4rem 0; font-size: 13px; white-space: pre-wrap; max-height: 30rem; overflow-y: auto; }
.grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr)); gap: 1rem; }
figure, article { border: 1px solid var(--line); border-radius: 6px; margin: 0; padding: .8rem; }
article { margin-bottom: 1rem; } h1 { font-size: 1.6rem; } h3 { margin: 0; } .command { user-select: all; }
.pass { color: #1f9147; } .fail { color: #d8382e; } .open { color: #b07400; } small { opacity: .75; }
svg { width: 100%; } svg text { fill: currentColor; font-size: 11px; opacity: .75; }
.axis { fill: none; stroke: var(--line); } .curve { fill: none; stroke: var(--blue); stroke-width: 2; }
.table { overflow-x: auto; margin: .8rem 0; } table { border-collapse: collapse; overflow-wrap: normal; }
th, td { text-align: left; padding: .25rem 1.2rem .25rem 0; border-bottom: 1px solid var(--line); } td a { white-space: nowrap; }
.parts { display: grid; grid-template-columns: max-content 1fr; gap: .4rem .8rem; align-items: center; max-width: 44rem; margin: .8rem 0; }
.bar { font-size: 12px; line-height: 14px; white-space: nowrap; } .bar i { display: inline-block; height: 10px; margin-right: .4em; background: #999; }
.bar.measured i { background: var(--blue); } .bar.fail i { background: #d8382e; }
summary { cursor: pointer; margin-top: .5rem; } .lines { white-space: pre-line; }
</style>
)";

// Everything that a report says goes through here.
std::string Inert(std::string_view text) {
  return EscapeMarkup(WithoutColour(text));
}

const char* ClassOf(const Tally& tally) {
  return tally.ok() ? "pass" : tally.failed > 0 ? "fail" : "open";
}

// Cells from column `markup` on are HTML already.
std::string TableMarkup(const std::vector<TableRow>& rows,
                        size_t markup = SIZE_MAX) {
  std::string html = "<div class=\"table\"><table>";
  for (const TableRow& row : rows) {
    html += "<tr>";
    for (size_t i = 0; i < row.size(); ++i)
      html += Format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td",
                     i < markup ? Inert(row[i]) : row[i]);
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string Bars(const PartShares& shares) {
  double longest = 0;
  for (const PartShares::Part& part : shares.parts)
    longest = std::max({longest, part.truth, part.measured});
  const auto bar = [&](const char* kind, const char* label, double share) {
    return Format(
        R"(<div class="bar {}"><i style="width:{:.1f}%"></i>{:.1f}% {}</div>)",
        kind, 50 * share / longest, 100 * share, label);
  };
  std::string html = "<div class=\"parts\">";
  for (const PartShares::Part& part : shares.parts)
    html += Format(
        "<span>{}</span><div>{}{}</div>\n", Inert(part.name),
        bar("", "true", part.truth),
        bar(part.Biased() ? "fail" : "measured", "measured", part.measured));
  return html +
         Format("</div><p class=\"lines\">{}</p>\n", Inert(shares.Figures()));
}

std::string Section(const Report& report, bool open) {
  std::string html =
      report.shares ? Bars(*report.shares) : TableMarkup(report.Table());
  if (report.shares)
    html +=
        "<details><summary>Margins, and the shares without the "
        "profiler</summary>" +
        TableMarkup(report.shares->Table()) + "</details>\n";
  for (const FailureGroup& group : report.groups) {
    html += Format("<details{}><summary class=\"lines {}\">{}</summary>\n",
                   open && group.Fails() ? " open" : "",
                   group.Fails() ? "fail" : "open",
                   Inert(Trim(report.Heading(group))));
    for (const std::vector<Fact>& facts : group.Examples()) {
      for (const Fact& fact : facts)
        html += Format("<small>{}</small><pre>\n{}</pre>\n", Inert(fact.key),
                       EscapeMarkup(fact.text));
    }
    html += "</details>\n";
  }
  return html + Format("<p class=\"lines\">{}</p>", Inert(report.Remarks()));
}

}  // namespace

std::string PageStart(std::string_view title) {
  return Format("{0}<title>{1}</title>\n<h1>{1}</h1>\n", kHead,
                EscapeMarkup(title));
}

std::string Page(const SideBySide& all) {
  std::string html = PageStart(
      all.single() ? Format("plumbline {}: {}", all.reports[0].command,
                            Excerpt(all.reports[0].subject, 300))
                   : "Profilers side by side");
  html += Format("<p class=\"{}\"><strong>{}</strong></p>\n",
                 ClassOf(all.Count()), Inert(all.Footer()));
  if (all.single()) return html + Section(all.reports[0], true) + "</html>\n";
  const auto link = [&](const Report& report) {
    return Format(R"(<a class="{}" href="#r{}">{}</a>)",
                  ClassOf(report.Count()), &report - all.reports.data(),
                  Inert(Gist(report)));
  };
  html += TableMarkup(all.Table(link), 1) +
          Format("<p><small>{}</small></p>\n", kGistLegend);
  for (const Report& report : all.reports) {
    html += Format(
        "<article id=\"r{}\"><h3>{}: {}</h3><div "
        "class=\"{}\">{}</div>\n{}</article>\n",
        &report - all.reports.data(), EscapeMarkup(report.subject),
        report.check, ClassOf(report.Count()), Inert(report.Footer()),
        Section(report, false));
  }
  for (const std::string& each :
       all.absent.value_or(std::vector<std::string>()))
    html += Format("<div><small>Skipped {}</small></div>\n", Inert(each));
  return html + "</html>\n";
}

}  // namespace plumbline::harness
