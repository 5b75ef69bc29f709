// The options of the commands that give a harness::Report.
#ifndef CLI_REPORT_OPTIONS_H_
#define CLI_REPORT_OPTIONS_H_

#include <string>
#include <vector>

#include "cli/command.h"
#include "harness/report/known_failures.h"
#include "harness/report/side_by_side.h"

namespace plumbline::cli {

class ReportOptions {
 public:
  void Declare(Arguments& arguments);

  [[nodiscard]] bool json() const { return json_; }
  [[nodiscard]] bool has_gate() const {
    return !known_failures_.empty() || writes_known();
  }
  [[nodiscard]] bool writes_known() const {
    return !write_known_failures_.empty();
  }
  /// Whether one of its outputs is that file.
  [[nodiscard]] bool Writes(const std::string& path) const;

  /// `words` are the command's. With no such file to read, it accepts nothing.
  const harness::KnownFailures& ReadKnown(
      std::vector<std::string> words,
      const harness::KnownFailures::VariantNamer& name_of,
      const char* expected = harness::KnownFailures::kUsualLine);
  /// The suite's: that of the file that is read, or else of the one replaced.
  uint64_t SuiteSeed();

  /// For reports with no suite: marks their known failures, and publishes them.
  [[nodiscard]] int Deliver(harness::SideBySide all) const;

  /// Prints the report, writes its files, and returns the exit status.
  [[nodiscard]] int Publish(const harness::Report& report,
                            const harness::Findings& findings) const;

  /// The JUnit report, the page, and the known failures.
  void WriteFiles(const harness::Report& report,
                  const harness::Findings& findings) const {
    WriteAll({{report}}, findings);
  }

 private:
  void WriteAll(const harness::SideBySide& all,
                const harness::Findings& findings) const;

  bool json_ = false;
  std::string junit_;
  std::string html_;
  std::string known_failures_;
  std::string write_known_failures_;
  harness::KnownFailures known_;
  harness::KnownFailures to_rewrite_;
};

}  // namespace plumbline::cli

#endif  // CLI_REPORT_OPTIONS_H_
