// `plumbline check` is a list of steps. A file adds one as a
// Registered<CheckStep>, and the step adds rows to the table.
#ifndef HARNESS_CHECK_STEP_H_
#define HARNESS_CHECK_STEP_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "harness/report/progress.h"
#include "harness/runtime/runtimes.h"
#include "support/registry.h"

namespace plumbline::harness {

struct CheckRow {
  std::string what;     ///< "line tables"
  std::string against;  ///< "CPython 3.12.1"
  uint64_t count = 0;   ///< A row that checked nothing did not run.
  std::string unit;     ///< Singular: "lookup".
  /// Each is shown below the table, and should say how to repeat it.
  std::vector<std::string> failures;
  std::string skipped;  ///< The optional tool that it lacks, if any.
  std::string note;     ///< One line below the table, such as what was sampled.
  std::string not_run;  ///< Why it could not run, if it could not.
};

struct CheckContext {
  /// Those named with --python, or all that were found. Any version.
  std::vector<Python> pythons;
  /// Check everything, however long it takes, rather than a sample.
  bool full = false;
  /// When, on Now()'s clock, the current step should aim to be done.
  double deadline = 0;
  Progress progress;
  std::vector<CheckRow> rows;

  /// The newest Go, as each build takes seconds, or all if `full`. With none,
  /// it adds a skipped row.
  std::vector<Go> Gos(const std::string& what, const std::string& unit);
  /// Adds the row that `check` fills in. If that throws Unavailable, the row is
  /// skipped; on any other InputError, it could not run.
  void Add(CheckRow row, const std::function<void(CheckRow&)>& check);
};

/// Throws Unavailable unless it is on PATH.
void RequireTool(const std::string& tool);

/// Adds `row`, for a subject whose vectors have the form of regression files.
/// It counts the items of the array `counted` in each one's "input".
void CheckStoredCases(CheckContext& context, const std::string& subject,
                      std::string_view counted, CheckRow row);

struct CheckStep {
  std::string name;  ///< For --only.
  /// Stored cases are at 10 to 19, real runtimes at 20 to 89, fuzzing at 90.
  int order = 0;
  /// Its part of the time that is left, against the other steps' weights.
  double weight = 0;
  /// An InputError that it throws becomes a row that could not run.
  std::function<void(CheckContext&)> run;
};

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_STEP_H_
