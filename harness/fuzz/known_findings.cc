// A campaign's findings against a known-failures file.
#include <algorithm>

#include "harness/fuzz/ledger.h"

namespace plumbline::harness {
namespace {

// Not finding a failure proves little. A stored input that now passes does.
Findings FindingsBeyond(const Ledger& ledger) {
  Findings findings;
  for (const CampaignFinding& finding : ledger.findings) {
    if (finding.fixed || finding.missing) continue;
    for (const std::string& variant : finding.variants)
      findings.failures.push_back(
          {.variant = variant, .cause = finding.id, .beyond = true});
  }
  findings.sought = [&ledger](const KnownFailure& entry) {
    return entry.beyond &&
           std::ranges::any_of(
               ledger.findings, [&](const CampaignFinding& each) {
                 return each.fixed && each.reviewed && each.id == entry.cause &&
                        IsAmong(entry.variant, each.variants);
               });
  };
  return findings;
}

}  // namespace

bool Ledger::IsKnown(const CampaignFinding& finding) const {
  return std::ranges::all_of(finding.variants, [&](const std::string& variant) {
    return known.Lists(variant, finding.id);
  });
}

Findings Ledger::AllFindings() const {
  Findings all = FindingsBeyond(*this);
  for (const Conformance& suite : suites) {
    const Findings& its = suite.findings;
    all.failures.insert(all.failures.begin(), its.failures.begin(),
                        its.failures.end());
    all.asked.insert(its.asked.begin(), its.asked.end());
    all.planted_bugs.insert(its.planted_bugs.begin(), its.planted_bugs.end());
    all.sought = [before = all.sought, &its](const KnownFailure& entry) {
      return before(entry) || its.sought(entry);
    };
  }
  return all;
}

Report Ledger::ToReport() const {
  Report report{
      .command = "fuzz", .unit = "input", .runtime = "Target", .notes = notes};
  std::vector<std::string> names;
  for (const auto& [name, count] : executed) {
    names.push_back(name);
    if (count > 0) report.rows.push_back({name, VersionRow::kRan, count});
  }
  report.subject = Join(names, " ");
  for (const auto& reasons : {NotRun(), Starved()}) {
    for (const std::string& reason : reasons)
      report.rows.push_back({reason, VersionRow::kCouldNotRun});
  }
  for (const CampaignFinding& finding : findings) {
    if (finding.fixed || finding.missing) continue;
    FailureGroup& group =
        report.groups.emplace_back(FailureGroup{{finding.id, finding.cause}});
    for (const std::string& variant : finding.variants) group.Count(variant);
    group.example = {{"fuzzer", finding.fuzzer},
                     {"input", finding.meaning},
                     {"report", finding.report},
                     {"repeat", finding.command}};
  }
  known.MarkKnown(FindingsBeyond(*this), report);
  for (const Conformance& suite : suites) {
    const Report& its = suite.report;
    Append(report.groups, its.groups);
    Append(report.rows, its.rows);
    Append(report.unexpected_passes, its.unexpected_passes);
    report.undecided |= its.undecided;
  }
  return report;
}

std::string FindingVariantName(std::string_view text) {
  for (const targets::Subject* subject : targets::Subjects()) {
    if (text == subject->name) return std::string(text);
    std::string name = subject->suite ? subject->suite->VariantName(text) : "";
    if (!name.empty()) return name;
  }
  return "";
}

std::string KnownFaultsOf(const targets::Subject& subject,
                          const KnownFailures& known) {
  std::vector<std::string> lines;
  if (!subject.suite) return "";
  for (const targets::PlantedBug* bug : PlantableIn(subject)) {
    for (const std::string& variant : subject.suite->variants) {
      if (known.Lists(variant, bug->name))
        lines.push_back(variant + " " + bug->name);
    }
  }
  return Join(lines, ",");
}

}  // namespace plumbline::harness
