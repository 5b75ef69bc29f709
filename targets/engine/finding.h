#ifndef TARGETS_ENGINE_FINDING_H_
#define TARGETS_ENGINE_FINDING_H_

#include <optional>
#include <string>
#include <string_view>

namespace plumbline::targets {

/// How an implementation failed a check.
struct Finding {
  /// A short fixed phrase, such as "wrong line". Findings with one cause are
  /// taken as duplicates, so it holds nothing from the input.
  std::string cause;
  /// What was asked, got and wanted.
  std::string detail;
};

/// Empty when the check passed.
using Verdict = std::optional<Finding>;

/// Starts the line on which a fuzzer or the replayer names a finding's cause.
inline constexpr std::string_view kFindingMarker = "PLUMBLINE FINDING: ";

/// Writes the marker, the cause and the detail to standard error.
void PrintFinding(const Finding& finding);

/// Holds, one to a line, the causes that a campaign has already found. For a
/// kit's fuzzer each is "VARIANT CAUSE", or inputs to leave out altogether:
/// "VARIANT", or "VARIANT damaged".
inline constexpr const char* kPassOverVariable = "PLUMBLINE_PASS_OVER";

/// Holds "VARIANT ID,VARIANT ID": planted bugs that a user's decoder is known
/// to have. A kit's fuzzer names the answers that they explain after them.
inline constexpr const char* kKnownFaultsVariable = "PLUMBLINE_KNOWN_FAULTS";

/// Only fuzzers and `repro` call this, so it changes no other verdict.
void ReadCausesToPassOver();

/// A check that can go on should do so, as another cause may lie behind it.
bool IsPassedOver(std::string_view cause);

struct Cause {
  std::string id;  ///< One stable word: known-failures files hold it.
  std::string summary;
  std::string option;  ///< An option that would accept these answers, if any.
  bool warning = false;
  bool breakdown = false;  ///< Set if there was no answer to judge.
  /// Set if a known failure of it, which no question pins, is listed with its
  /// count, as any new bug might share its id.
  bool catch_all = false;
  /// Why an adapter refused. It parts findings, but is no part of their id, so
  /// that no gate depends on a message.
  std::string reason;
};

/// One labelled part of an example. The text may have several lines.
struct Fact {
  std::string key;  ///< One word: the label, and the JSON key.
  std::string text;
};

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_FINDING_H_
