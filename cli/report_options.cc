#include "cli/report_options.h"

#include "harness/report/page.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/read_text.h"

namespace plumbline::cli {

void ReportOptions::Declare(Arguments& arguments) {
  arguments.Flag("--json", json_, "Print JSON");
  arguments.Text("--junit", "FILE", junit_, "Also write JUnit XML")
      .Writes("JUnit report");
  arguments.Text("--html", "FILE", html_, "Also write the report as one page")
      .Writes("HTML report");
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
  return std::ranges::any_of(
      std::array{junit_, html_, write_known_failures_}, [&](const auto& each) {
        return !each.empty() && RealPath(each) == RealPath(path);
      });
}

const harness::KnownFailures& ReportOptions::ReadKnown(
    std::vector<std::string> words,
    const harness::KnownFailures::VariantNamer& name_of, const char* expected) {
  constexpr size_t kMaxKnownFailuresSize = size_t{64} << 20;
  if (!known_failures_.empty()) {
    known_ = {ReadText(known_failures_, kMaxKnownFailuresSize), known_failures_,
              name_of, expected};
  }
  if (!writes_known())
    words.insert(words.begin() + 2,
                 {"--write-known-failures", known_failures_});
  known_.rewrite = ShellCommand(words);
  to_rewrite_ = known_;
  if (RegularFileSize(write_known_failures_) &&
      !DescriptorNamed(write_known_failures_)) {
    // Lines of other commands stay in it.
    to_rewrite_ = {ReadText(write_known_failures_, kMaxKnownFailuresSize),
                   write_known_failures_,
                   [&](std::string_view text) {
                     const std::string name = name_of(text);
                     return name.empty() ? std::string(text) : name;
                   },
                   expected};
  }
  return known_;
}

uint64_t ReportOptions::SuiteSeed() {
  to_rewrite_.seed = known_.seed.value_or(to_rewrite_.seed.value_or(1));
  return *to_rewrite_.seed;
}

int ReportOptions::Deliver(harness::SideBySide all) const {
  harness::Findings findings = {.sought = [](const auto&) { return false; }};
  for (harness::Report& report : all.reports) {
    const harness::Findings its = FindingsOf(report);
    known_.MarkKnown(its, report);
    Append(findings.failures, its.failures);
    findings.sought = [first = findings.sought,
                       second = its.sought](const auto& line) {
      return first(line) || second(line);
    };
  }
  Print(json_ ? Dump(all.ToJson()) : all.Text());
  WriteAll(all, findings);
  return all.Count().ExitStatus();
}

int ReportOptions::Publish(const harness::Report& report,
                           const harness::Findings& findings) const {
  Print(json_ ? Dump(report.ToJson()) : report.Text());
  WriteFiles(report, findings);
  return report.Count().ExitStatus();
}

void ReportOptions::WriteAll(const harness::SideBySide& all,
                             const harness::Findings& findings) const {
  if (!junit_.empty()) WriteFileAtomically(junit_, all.JUnit());
  if (!html_.empty()) WriteFileAtomically(html_, Page(all));
  if (!writes_known()) return;
  if (std::ranges::any_of(all.reports, [](const harness::Report& report) {
        const Tally tally = report.Count();
        return tally.passed == 0 || tally.not_run > (report.undecided ? 1 : 0);
      })) {
    PrintNote(Format("{} is not written, as this run could not say what fails",
                     Printable(write_known_failures_)));
  } else {
    WriteFileAtomically(write_known_failures_, to_rewrite_.Rewritten(findings));
  }
}

}  // namespace plumbline::cli
