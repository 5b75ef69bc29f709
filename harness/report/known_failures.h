// A known-failures file: "version 1" or 2, then lines of "VERSION GROUP_ID
// [MOST]", or of "VERSION answers LEAST". In version 2 the number may be
// "fixed=N", which counts only the fixed cases. A # starts a comment.
#ifndef HARNESS_REPORT_KNOWN_FAILURES_H_
#define HARNESS_REPORT_KNOWN_FAILURES_H_

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/report/report.h"

namespace plumbline::harness {

/// Starts the ids that `fuzz` writes. Other commands keep those lines, and pass
/// over them, so that one file serves all.
inline constexpr std::string_view kFuzzPrefix = "fuzz.";

/// Questions may be skipped after a few breakdowns, so their count cannot show
/// that an adapter now dies far more often. The number of answers does.
inline constexpr const char* kAnswersId = "answers";

struct KnownFailure {
  std::string variant;
  std::string id;
  std::optional<uint64_t> count;
  bool fixed = false;  ///< It is judged by the fixed cases alone.

  bool operator==(const KnownFailure&) const = default;
};

/// Gives a variant's usual spelling, or nothing if the text is no variant.
using VariantNamer = std::function<std::string(std::string_view)>;

inline constexpr const char* kUsualLine =
    "a version and a group, such as '3.12 wrong_line'";

/// Throws an InputError that names `source` and the line.
std::vector<KnownFailure> ParseKnownFailures(std::string_view text,
                                             const std::string& source,
                                             const VariantNamer& name_of,
                                             const char* expected = kUsualLine);

/// Marks the listed failures as known. One that did not happen, though it had
/// the chance, is an unexpected pass. Returns those that had no chance.
std::vector<KnownFailure> ApplyKnownFailures(
    const std::vector<KnownFailure>& known, Report& report);

/// A file that lists all of the report's failures, and keeps `untried`.
std::string ListFailures(const Report& report,
                         const std::vector<KnownFailure>& untried);

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_KNOWN_FAILURES_H_
