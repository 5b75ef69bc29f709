#include "cli/report_options.h"

#include "harness/report/known_failures.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {

void ReportOptions::Declare(Arguments& arguments) {
  arguments.Flag("--json", json_, "Print JSON");
  arguments.Text("--junit", "FILE", junit_, "Also write JUnit XML");
  arguments.Text("--known-failures", "FILE", known_failures_,
                 "Accept these failures, and fail if one of them passes");
  arguments.Text("--write-known-failures", "FILE", write_known_failures_,
                 "Write this run's failures as such a file");
}

int ReportOptions::Deliver(
    const std::function<harness::Report()>& check) const {
  std::vector<harness::KnownFailure> known;
  if (!known_failures_.empty())
    known = harness::ReadKnownFailures(known_failures_);
  harness::Report report = check();
  harness::ApplyKnownFailures(known, report);
  Print(json_ ? Dump(report.ToJson()) : report.Text());
  if (!junit_.empty()) WriteFileAtomically(junit_, report.JUnit());
  if (!write_known_failures_.empty()) {
    WriteFileAtomically(write_known_failures_, harness::ListFailures(report));
  }
  return report.ExitStatus();
}

}  // namespace plumbline::cli
