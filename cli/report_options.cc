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

int ReportOptions::Deliver(
    const harness::VariantNamer& name_of,
    const std::function<harness::Report()>& check) const {
  constexpr size_t kMaxKnownFailuresSize = size_t{1} << 20;
  const std::vector<harness::KnownFailure> known = harness::ParseKnownFailures(
      known_failures_.empty()
          ? ""
          : ReadText(known_failures_, kMaxKnownFailuresSize),
      known_failures_, name_of);
  harness::Report report = check();
  const auto untried = harness::ApplyKnownFailures(known, report);
  const Tally tally = report.Count();
  Print(json_ ? Dump(report.ToJson()) : report.Text());
  if (!junit_.empty()) WriteFileAtomically(junit_, report.JUnit());
  if (write_known_failures_.empty()) return tally.ExitStatus();
  if (tally.passed == 0 || tally.not_run > 0) {
    PrintNote(Format("{} is not written, as this run could not say what fails",
                     Printable(write_known_failures_)));
  } else {
    WriteFileAtomically(write_known_failures_,
                        harness::ListFailures(report, untried));
  }
  return tally.ExitStatus();
}

}  // namespace plumbline::cli
