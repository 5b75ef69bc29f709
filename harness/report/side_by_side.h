// The reports of one command: a single one, or profilers against checks.
#ifndef HARNESS_REPORT_SIDE_BY_SIDE_H_
#define HARNESS_REPORT_SIDE_BY_SIDE_H_

#include "harness/report/report.h"

namespace plumbline::harness {

struct SideBySide {
  std::vector<Report> reports;
  /// Set if profilers were looked for: those that were left out, and why.
  std::optional<std::vector<std::string>> absent;

  [[nodiscard]] bool single() const { return reports.size() == 1 && !absent; }
  /// A row for each subject, and a column for each check.
  [[nodiscard]] std::vector<TableRow> Table(
      const std::function<std::string(const Report&)>& cell) const;
  /// Of reports.
  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Footer() const;
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] Json ToJson() const;
  [[nodiscard]] std::string JUnit() const;
};

/// "ok", "FAILED" or "no verdict", and for shares, what the legend says.
std::string Gist(const Report& report);
inline constexpr const char* kGistLegend =
    "In parentheses: the share that is misplaced, and the distortion.";

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_SIDE_BY_SIDE_H_
