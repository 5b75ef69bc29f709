// The gate: which of a run's failures a known-failures file accepts. The format
// and the rules are in docs/gate.md.
#ifndef HARNESS_REPORT_KNOWN_FAILURES_H_
#define HARNESS_REPORT_KNOWN_FAILURES_H_

#include <functional>
#include <map>
#include <set>

#include "harness/report/report.h"

namespace plumbline::harness {

/// Stands for every variant.
inline constexpr const char* kAnyVariant = "any";

/// One line of a file. Those of older versions take this form as they are read.
struct KnownFailure {
  std::string variant;
  std::string cause;
  /// Each question's id, and its reply's. That is empty if any reply will do.
  std::set<std::pair<std::string, std::string>> pins;
  std::optional<uint64_t> count;
  bool beyond = false;  ///< No question of the suite shows it.
  std::optional<Fraction> share;

  bool operator==(const KnownFailure&) const = default;
};

struct Failure {
  std::string variant;
  std::string cause;
  std::string symptom;   ///< Its cause, had it not been named after a bug.
  std::string question;  ///< An id, if it is in the suite.
  std::string reply;     ///< An id, unless there was none or it varies.
  /// Set if it stands for so many, and more would be a new failure.
  std::optional<uint64_t> count;
  bool beyond = false;  ///< It was found beyond a suite.
  /// Which of those planted bugs gives this very reply, if any does.
  std::function<std::string(const std::set<std::string>&)> culprit;
  std::optional<Fraction> share;  ///< Set if it was found by sampling.
};

/// What one run found, and what it could have.
struct Findings {
  std::vector<Failure> failures;
  std::set<std::string> asked;         ///< The ids of the suite's questions.
  std::set<std::string> planted_bugs;  ///< The names that a line may have.
  /// Whether a line with no pins would have been met, if it still held.
  std::function<bool(const KnownFailure&)> sought;
};

/// For a command with no suite: one failure for each group and variant. A line
/// was sought if its variant ran, and enough was sampled to miss its share.
Findings FindingsOf(const Report& report);

enum class Fate : uint8_t {
  kNewQuestion,
  kNewReply,  ///< The file has another reply to that question.
  kKnown,
  kListed,     ///< It is in no suite, and its cause is listed.
  kUndecided,  ///< A line has its cause, but does not say which answers.
};

class KnownFailures {
 public:
  /// Gives a variant's usual spelling, or nothing if the text is no variant.
  using VariantNamer = std::function<std::string(std::string_view)>;
  static constexpr const char* kUsualLine =
      "a version and a cause, such as '3.12 wrong_line'";

  KnownFailures() = default;
  /// Throws an InputError that names `source` and the line.
  KnownFailures(std::string_view text, const std::string& source,
                const VariantNamer& name_of, const char* expected = kUsualLine);

  /// Of the cases that are generated for the suite.
  std::optional<uint64_t> seed;
  /// The command that writes the file again.
  std::string rewrite;

  [[nodiscard]] std::vector<KnownFailure> Entries() const;
  [[nodiscard]] bool Lists(const std::string& variant,
                           const std::string& cause) const;

  /// Each failure's fate. It adds to `report` the lines that no longer hold.
  std::vector<Fate> Match(const Findings& findings, Report& report) const;
  /// The same for FindingsOf(report), whose accepted cells it marks as known.
  void MarkKnown(const Findings& findings, Report& report) const;

  /// With those failures, the comments, and what was not checked.
  [[nodiscard]] std::string Rewritten(const Findings& findings) const;

 private:
  struct Line {
    std::string text;
    std::optional<KnownFailure> entry;
  };
  using Used = std::set<const KnownFailure*>;

  Fate FateOf(const Failure& failure, const Findings& findings,
              Used& used) const;

  std::vector<Line> lines_;
  std::multimap<std::string, size_t> lines_of_question_;
};

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_KNOWN_FAILURES_H_
