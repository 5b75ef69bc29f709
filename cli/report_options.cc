#include "cli/report_options.h"

#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/read_text.h"

namespace plumbline::cli {

void ReportOptions::Declare(Arguments& arguments) {
  arguments.Flag("--json", json_, "Print JSON");
  arguments.Text("--junit", "FILE", junit_, "Also write JUnit XML")
      .Writes("JUnit report");
  arguments
      .Text("--known-failures", "FILE", known_failures_,
            "Accept these failures, and fail if one of them passes")
      .Reads("known-failures file");
  arguments
      .Text("--write-known-failures", "FILE", write_known_failures_,
            "Write this run's failures as such a file")
      .Writes("known-failures file");
}

bool ReportOptions::Writes(const std::string& path) const {
  return (!junit_.empty() && RealPath(junit_) == RealPath(path)) ||
         (writes_known() && RealPath(write_known_failures_) == RealPath(path));
}

std::vector<harness::KnownFailure> ReportOptions::ReadKnown(
    const harness::VariantNamer& name_of, const char* expected) const {
  constexpr size_t kMaxKnownFailuresSize = size_t{1} << 20;
  if (!reads_known()) return {};
  return harness::ParseKnownFailures(
      ReadText(known_failures_, kMaxKnownFailuresSize), known_failures_,
      name_of, expected);
}

int ReportOptions::Deliver(const std::vector<harness::KnownFailure>& known,
                           harness::Report report) const {
  const auto untried = harness::ApplyKnownFailures(known, report);
  Print(json_ ? Dump(report.ToJson()) : report.Text());
  WriteFiles(report, untried);
  return report.Count().ExitStatus();
}

void ReportOptions::WriteFiles(
    const harness::Report& report,
    const std::vector<harness::KnownFailure>& kept) const {
  if (!junit_.empty()) WriteFileAtomically(junit_, report.JUnit());
  if (!writes_known()) return;
  const Tally tally = report.Count();
  if (tally.passed == 0 || tally.not_run > 0) {
    PrintNote(Format("{} is not written, as this run could not say what fails",
                     Printable(write_known_failures_)));
  } else {
    WriteFileAtomically(write_known_failures_,
                        harness::ListFailures(report, kept));
  }
}

}  // namespace plumbline::cli
