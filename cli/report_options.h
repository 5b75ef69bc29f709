// The options of the commands that give a harness::Report.
#ifndef CLI_REPORT_OPTIONS_H_
#define CLI_REPORT_OPTIONS_H_

#include <functional>
#include <string>

#include "cli/command.h"
#include "harness/report/known_failures.h"

namespace plumbline::cli {

class ReportOptions {
 public:
  void Declare(Arguments& arguments);

  /// Reads the known failures, runs `check`, writes its report wherever it was
  /// asked for, and returns the exit status.
  [[nodiscard]] int Deliver(
      const harness::VariantNamer& name_of,
      const std::function<harness::Report()>& check) const;

 private:
  bool json_ = false;
  std::string junit_;
  std::string known_failures_;
  std::string write_known_failures_;
};

}  // namespace plumbline::cli

#endif  // CLI_REPORT_OPTIONS_H_
