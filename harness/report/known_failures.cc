#include "harness/report/known_failures.h"

#include <algorithm>
#include <set>
#include <utility>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr std::string_view kFixed = "fixed=";

std::string Line(const KnownFailure& entry) {
  return Format("{} {}{}\n", entry.variant, entry.id,
                entry.count
                    ? Format(" {}{}", entry.fixed ? kFixed : "", *entry.count)
                    : "");
}

bool MarkKnown(const KnownFailure& known, Report& report) {
  for (FailureGroup& group : report.groups) {
    for (FailureGroup::Cell& cell : group.cells) {
      if (group.id != known.id || cell.variant != known.variant) continue;
      const uint64_t count = cell.count - (known.fixed ? cell.loose : 0);
      cell.known = count <= known.count.value_or(UINT64_MAX);
      if (!cell.known) {
        report.notes.push_back(Format(
            "{} {} now has {}, where {} are known.", cell.variant, group.id,
            Counted(count, "failure"), WithCommas(*known.count)));
      }
      return true;
    }
  }
  return false;
}

// Release 0.1.0 listed crashes by the kind of question, whatever their cause,
// and some faults that now have names by their symptoms.
uint64_t FormerCount(const KnownFailure& known, const Report& report) {
  uint64_t total = 0;
  for (const FailureGroup& group : report.groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (cell.variant == known.variant && !(known.fixed && known.count) &&
          (group.breakdown || !cell.known) &&
          cell.former_counts.contains(known.id))
        total += cell.former_counts.at(known.id);
    }
  }
  return total;
}

uint64_t OwnCount(const KnownFailure& known, const Report& report) {
  for (const FailureGroup& group : report.groups) {
    for (const FailureGroup::Cell& cell : group.cells) {
      if (group.id == known.id && cell.variant == known.variant)
        return cell.count;
    }
  }
  return 0;
}

void MarkKnownByFormerIds(const std::vector<KnownFailure>& known,
                          Report& report) {
  std::set<std::pair<std::string, std::string>> accepted;
  for (const KnownFailure& entry : known) {
    const uint64_t count = FormerCount(entry, report);
    if (count > 0 &&
        count + OwnCount(entry, report) <= entry.count.value_or(UINT64_MAX))
      accepted.emplace(entry.variant, entry.id);
  }
  if (accepted.empty()) return;
  report.notes.push_back(
      Format("A line such as '{} {}' accepts failures that now have names of "
             "their own. "
             "Write the file again to list each cause.",
             accepted.begin()->first, accepted.begin()->second));
  for (FailureGroup& group : report.groups) {
    for (FailureGroup::Cell& cell : group.cells) {
      uint64_t count = 0;
      for (const auto& [id, part] : cell.former_counts)
        count += accepted.contains({cell.variant, id}) ? part : 0;
      cell.known = cell.known || count == cell.count;
    }
  }
}

// A known fault can show a new symptom on another seed, or show on one more
// version. The fixed cases say whether there is a new fault.
void ExcuseLooseFailures(const std::vector<KnownFailure>& known,
                         Report& report) {
  for (FailureGroup& group : report.groups) {
    for (FailureGroup::Cell& cell : group.cells) {
      const auto excuses = [&](const KnownFailure& entry) {
        return entry.fixed &&
               (entry.id == group.id ||
                (entry.variant == cell.variant &&
                 (group.catch_all || cell.former_counts.contains(entry.id))));
      };
      if (cell.known || group.breakdown || group.warning ||
          cell.loose < cell.count ||
          std::none_of(known.begin(), known.end(), excuses))
        continue;
      cell.known = true;
      report.notes.push_back(
          Format("{} {} is not listed, but no fixed case has it, so it is "
                 "taken for a known fault.",
                 cell.variant, group.id));
    }
  }
}

void RequireAnswers(const VersionRow& row, const KnownFailure& entry,
                    Report& report) {
  const uint64_t least = entry.count.value_or(1);
  const uint64_t answered = report.Answered(row, entry.fixed);
  if (answered >= least) return;
  report.notes.push_back(
      Format("{} now has {}, where its known breakdowns left {}.", row.variant,
             Counted(answered, "answer"), WithCommas(least)));
  std::vector<FailureGroup::Cell*> breakdowns;
  for (FailureGroup& group : report.groups) {
    for (FailureGroup::Cell& cell : group.cells) {
      if (!group.breakdown || cell.variant != row.variant) continue;
      if (!cell.known) return;  // A new one fails the run, and explains it.
      breakdowns.push_back(&cell);
    }
  }
  for (FailureGroup::Cell* cell : breakdowns) cell->known = false;
}

}  // namespace

std::vector<KnownFailure> ParseKnownFailures(std::string_view text,
                                             const std::string& source,
                                             const VariantNamer& name_of,
                                             const char* expected) {
  std::vector<KnownFailure> known;
  size_t number = 0;
  bool is_second = false;
  for (const std::string_view line : SplitLines(text)) {
    ++number;
    const auto words = Split(line.substr(0, line.find('#')), " \t");
    if (words.empty()) continue;
    const auto fail = [&](std::string_view problem) {
      return InputError(
          Format("{}, line {}: {}", Printable(source), number, problem));
    };
    if (words.size() == 2 && words[0] == "version") {
      is_second |= words[1] == "2";
      if (words[1] == "1" || words[1] == "2") continue;
      throw fail(
          Format("format version {} is unknown; this Plumbline reads 1 and 2",
                 Excerpt(words[1])));
    }
    std::string variant = name_of(words[0]);
    if (variant.empty() && words.size() == 2 &&
        words[1].starts_with(kFuzzPrefix))
      variant = words[0];
    const bool fixed = words.back().starts_with(kFixed) && words.size() == 3;
    const auto count =
        words.size() == 3
            ? ParseNumber<uint64_t>(words[2].substr(fixed ? kFixed.size() : 0))
            : std::nullopt;
    if (variant.empty() || (words.size() != 2 && !count)) {
      throw fail(Format("expected {}; found '{}'", expected, Excerpt(line)));
    }
    known.push_back({variant, std::string(words[1]), count, fixed});
    is_second |= fixed;
  }
  for (KnownFailure& entry : known) entry.fixed |= is_second && !entry.count;
  return known;
}

std::vector<KnownFailure> ApplyKnownFailures(
    const std::vector<KnownFailure>& known, Report& report) {
  std::vector<KnownFailure> untried;
  std::vector<KnownFailure> absent;
  for (const KnownFailure& entry : known) {
    if (!MarkKnown(entry, report)) absent.push_back(entry);
  }
  for (const KnownFailure& entry : absent) {
    if (FormerCount(entry, report) > 0) continue;
    // One that no fixed case has may need another seed.
    const bool tried = !report.partial && !(entry.fixed && entry.count == 0) &&
                       !entry.id.starts_with(kFuzzPrefix) &&
                       std::any_of(report.rows.begin(), report.rows.end(),
                                   [&](const VersionRow& row) {
                                     return row.variant == entry.variant &&
                                            row.state == VersionRow::kRan &&
                                            report.Answered(row) > 0;
                                   });
    if (!tried) {
      untried.push_back(entry);
    } else if (entry.id != kAnswersId) {
      report.unexpected_passes.push_back(entry.variant + " " + entry.id);
    }
  }
  MarkKnownByFormerIds(known, report);
  if (report.has_fixed_cases) ExcuseLooseFailures(known, report);
  for (const KnownFailure& entry : known) {
    for (const VersionRow& row : report.rows) {
      if (entry.id == kAnswersId && entry.variant == row.variant &&
          !report.partial)
        RequireAnswers(row, entry, report);
    }
  }
  if (!untried.empty()) {
    report.notes.push_back("Skipped, as their cases did not run: " +
                           Counted(untried.size(), "known failure"));
  }
  return untried;
}

std::string ListFailures(const Report& report,
                         const std::vector<KnownFailure>& untried) {
  std::string text;
  std::set<std::string> broken;
  std::set<std::string> listed;
  std::string_view summary;
  for (const FailureGroup& group : report.groups) {
    if (group.warning) continue;
    if (std::exchange(summary, group.summary) != group.summary)
      text += Format("\n# {}\n", Printable(summary));
    for (const FailureGroup::Cell& cell : group.cells) {
      const uint64_t count =
          cell.count - (report.has_fixed_cases ? cell.loose : 0);
      const std::string line = Line(
          {cell.variant, group.id,
           group.catch_all || count == 0 ? std::optional(count) : std::nullopt,
           report.has_fixed_cases});
      // Two of UBSan's findings in one function have one id.
      if (listed.insert(line).second) text += line;
      if (group.breakdown) broken.insert(cell.variant);
    }
  }
  if (!broken.empty())
    text += "\n# With fewer answers than these, a breakdown is a new one.\n";
  for (const VersionRow& row : report.rows) {
    if (broken.contains(row.variant))
      text += Line({row.variant, kAnswersId,
                    report.Answered(row, report.has_fixed_cases),
                    report.has_fixed_cases});
  }
  if (!untried.empty()) text += "\n# Kept from a run that had these cases.\n";
  for (const KnownFailure& entry : untried) text += Line(entry);
  return Format(
      "# Known failures, for plumbline {} --known-failures.\nversion {}\n{}",
      report.command,
      report.has_fixed_cases ||
              std::any_of(untried.begin(), untried.end(),
                          [](const KnownFailure& each) { return each.fixed; })
          ? 2
          : 1,
      text);
}

}  // namespace plumbline::harness
