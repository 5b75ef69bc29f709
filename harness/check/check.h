// Runs the steps of `plumbline check`, and reports their rows.
#ifndef HARNESS_CHECK_CHECK_H_
#define HARNESS_CHECK_CHECK_H_

#include <string>
#include <vector>

#include "harness/check/step.h"
#include "support/json.h"
#include "support/tally.h"

namespace plumbline::harness {

struct CheckOptions {
  std::vector<std::string> pythons;
  std::vector<std::string> only;  ///< Step names; all, if empty.
  double seconds = 50;
  bool full = false;
};

struct CheckReport {
  std::vector<CheckRow> rows;
  double seconds = 0;

  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] Json ToJson() const;
};

std::vector<std::string> CheckStepNames();

CheckReport RunCheck(const CheckOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_CHECK_H_
