// What `conform`, `probe` and `fuzz` report: a row for each version of a
// runtime or each fuzzer, and failures grouped by cause.
#ifndef HARNESS_REPORT_REPORT_H_
#define HARNESS_REPORT_REPORT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/json.h"
#include "support/tally.h"
#include "targets/engine/finding.h"

namespace plumbline::harness {

using targets::Fact;

struct VersionRow {
  enum State : uint8_t { kRan, kUnsupported, kCouldNotRun, kSkipped };

  std::string variant;  ///< "3.12", "3.13t".
  State state = kRan;
  uint64_t checked = 0;
  uint64_t skipped = 0;
  std::string note;
  uint64_t ordinary = 0;  ///< Answers that were asked for about ordinary input.
};

struct FailureGroup : targets::Cause {
  struct Cell {
    std::string variant;
    uint64_t count = 0;
    uint64_t known = 0;  ///< Of those, how many the known failures accept.
    uint64_t ordinary = 0;
  };

  /// Set if it was seen only in a program that was made to be extreme.
  bool extreme = false;
  std::vector<Cell> cells;
  std::vector<Fact> example;
  std::vector<std::vector<Fact>> other_examples;  ///< Of other formats.

  Cell& Count(const std::string& variant, uint64_t count = 1);
  [[nodiscard]] uint64_t Total() const;
  /// Whether it has a failure that is not known.
  [[nodiscard]] bool Fails() const;
  /// Its examples, the first with the option that would accept it.
  [[nodiscard]] std::vector<std::vector<Fact>> Examples() const;
};

/// So many samples, of so many.
struct Fraction {
  uint64_t part = 0;
  uint64_t whole = 0;

  bool operator==(const Fraction&) const = default;
};

/// Where a profile puts a program's time or bytes, and where they went. Each
/// figure is a fraction of 1.
struct PartShares {
  struct Part {
    std::string name;
    double truth = 0;
    double measured = 0;
    double margin = 0;            ///< It is biased if it is off by more.
    std::optional<double> alone;  ///< The truth of a run with no profiler.

    [[nodiscard]] bool Biased() const;
  };

  [[nodiscard]] double Misplaced() const;
  [[nodiscard]] double Margin() const;  ///< The widest.
  /// How much the profiler moved from one part to another.
  [[nodiscard]] std::optional<double> Distortion() const;
  [[nodiscard]] std::vector<TableRow> Table() const;
  [[nodiscard]] std::string Figures() const;
  [[nodiscard]] Json ToJson() const;

  std::string of;  ///< "cpu", "wall" or "bytes", as in a ledger.
  std::vector<Part> parts;
  std::optional<double> dropped;
  std::optional<double> overhead;  ///< In CPU time.
  std::optional<double> wall_overhead;
};

struct Report {
  std::string command;  ///< "conform"
  std::string subject;  ///< What was checked, as the user named it.
  std::string unit;     ///< What the counts count, singular: "answer".
  std::string
      runtime;  ///< Heads the rows. In lower case, it is their JSON key.
  std::vector<VersionRow> rows;
  std::vector<FailureGroup> groups;
  std::vector<std::string> notes;
  std::vector<std::string> unexpected_passes;  ///< "3.12 some_id"
  /// Optional: whether the run could have found the cause with that id.
  std::function<bool(const std::string&)> looked_for;
  std::string left_out;  ///< What the options left unchecked.
  /// Set if the known failures cannot say whether some failure is new.
  bool undecided = false;
  const char* share_of = "those on ordinary input";
  std::optional<double> tolerance;  ///< The share of failures that passes.
  std::vector<std::string> not_judged;
  /// Set for a sampled profile: of the samples that could have the cause with
  /// that id, how many do.
  std::function<Fraction(const std::string&)> samples_with;
  std::string check;  ///< Of `probe`: its column, when side by side.
  std::optional<PartShares> shares;

  /// The group of this cause; a new one if there is none.
  FailureGroup& Group(const targets::Cause& cause);

  /// How much of what the row checked had an answer, right or wrong.
  [[nodiscard]] uint64_t Answered(const VersionRow& row) const;
  /// The share of ordinary input that the group gets wrong, on the version
  /// where that is largest. Nothing if there was no such input.
  [[nodiscard]] std::optional<std::pair<double, std::string>> Share(
      const FailureGroup& group) const;
  [[nodiscard]] Tally Count() const;

  /// The unexpected passes and the notes, as Text has them.
  [[nodiscard]] std::string Remarks() const;
  /// A heading, and then the rows.
  [[nodiscard]] std::vector<TableRow> Table() const;
  /// Two lines: the group's verdict and cause, and how much it spoils.
  [[nodiscard]] std::string Heading(const FailureGroup& group) const;
  [[nodiscard]] std::string Footer() const;
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] Json ToJson() const;
  /// A <testsuite>.
  [[nodiscard]] std::string JUnit() const;
};

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_REPORT_H_
