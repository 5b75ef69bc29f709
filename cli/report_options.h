// The options of the commands that give a harness::Report.
#ifndef CLI_REPORT_OPTIONS_H_
#define CLI_REPORT_OPTIONS_H_

#include <string>
#include <vector>

#include "cli/command.h"
#include "harness/report/known_failures.h"

namespace plumbline::cli {

class ReportOptions {
 public:
  void Declare(Arguments& arguments);

  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] bool reads_known() const { return !known_failures_.empty(); }
  [[nodiscard]] bool writes_known() const {
    return !write_known_failures_.empty();
  }
  /// Whether one of its outputs is that file.
  [[nodiscard]] bool Writes(const std::string& path) const;

  [[nodiscard]] std::vector<harness::KnownFailure> ReadKnown(
      const harness::VariantNamer& name_of,
      const char* expected = harness::kUsualLine) const;

  /// Applies the known failures, prints the report, writes its files, and
  /// returns the exit status.
  [[nodiscard]] int Deliver(const std::vector<harness::KnownFailure>& known,
                            harness::Report report) const;

  /// The JUnit report, and the report's failures with those to be `kept`.
  void WriteFiles(const harness::Report& report,
                  const std::vector<harness::KnownFailure>& kept) const;

 private:
  bool json_ = false;
  std::string junit_;
  std::string known_failures_;
  std::string write_known_failures_;
};

}  // namespace plumbline::cli

#endif  // CLI_REPORT_OPTIONS_H_
