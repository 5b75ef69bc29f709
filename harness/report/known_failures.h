// A known-failures file: "version 1", then lines of "PYTHON GROUP_ID [MOST]".
// A # starts a comment.
#ifndef HARNESS_REPORT_KNOWN_FAILURES_H_
#define HARNESS_REPORT_KNOWN_FAILURES_H_

#include <string>
#include <vector>

#include "harness/report/report.h"

namespace plumbline::harness {

struct KnownFailure {
  std::string python;
  std::string id;
  uint64_t most = UINT64_MAX;
};

/// Throws an InputError that names the line.
std::vector<KnownFailure> ReadKnownFailures(const std::string& path);

/// Marks the listed failures as known. One that did not happen, on a version
/// that ran, is an unexpected pass.
void ApplyKnownFailures(const std::vector<KnownFailure>& known, Report& report);

/// A file that lists all of the report's failures.
std::string ListFailures(const Report& report);

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_KNOWN_FAILURES_H_
