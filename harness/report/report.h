// What `conform` and `probe` report: a matrix by Python version, and failures
// grouped by cause.
#ifndef HARNESS_REPORT_REPORT_H_
#define HARNESS_REPORT_REPORT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "support/json.h"

namespace plumbline::harness {

struct VersionRow {
  enum State : uint8_t { kRan, kUnsupported, kCouldNotRun };

  std::string python;  ///< "3.12", "3.13t".
  State state = kRan;
  uint64_t checked = 0;
  uint64_t skipped = 0;
  std::string note;
};

/// One labelled part of a group's example. The text may have several lines.
struct Fact {
  std::string key;  ///< One word: the label, and the JSON key.
  std::string text;
};

struct FailureGroup {
  struct Cell {
    std::string python;
    uint64_t count = 0;
    bool known = false;  ///< It is in the known-failures file.
  };

  std::string id;  ///< One stable word: known-failures files hold it.
  std::string summary;
  bool warning = false;
  std::string option;  ///< An option that would accept these answers, if any.
  /// Set if the id names a symptom that any new bug might share. A known
  /// failure of it is then listed with its count, and more is a new failure.
  bool catch_all = false;
  /// Set if it was seen only in a program that was made to be extreme.
  bool extreme = false;
  std::vector<Cell> cells;
  std::vector<Fact> example;

  void Count(const std::string& python, uint64_t count = 1);
  /// Whether it has a failure that is not known.
  [[nodiscard]] bool Fails() const;
};

struct Report {
  std::string command;  ///< "conform"
  std::string subject;  ///< What was checked, as the user named it.
  std::string unit;     ///< What the counts count, singular: "answer".
  std::vector<VersionRow> rows;
  std::vector<FailureGroup> groups;
  std::vector<std::string> notes;
  std::vector<std::string> unexpected_passes;  ///< "3.12 some_id"

  /// The group with this id; a new one if there is none.
  FailureGroup& Group(const std::string& id, const std::string& summary);

  [[nodiscard]] bool CheckedNothing() const;
  /// 1 on a failure, an unexpected pass, or if no version is supported; else 2
  /// if nothing could run; else 0.
  [[nodiscard]] int ExitStatus() const;

  [[nodiscard]] std::string Text() const;
  [[nodiscard]] Json ToJson() const;
  [[nodiscard]] std::string JUnit() const;
};

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_REPORT_H_
