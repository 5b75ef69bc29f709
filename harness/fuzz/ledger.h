// A campaign's record, kept in its folder as campaign.json.
#ifndef HARNESS_FUZZ_LEDGER_H_
#define HARNESS_FUZZ_LEDGER_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/conform/conform.h"
#include "support/json.h"
#include "support/tally.h"
#include "targets/engine/subject.h"

namespace plumbline::harness {

/// One fuzzer on one engine, over all runs of the campaign.
struct Series {
  struct Point {
    double seconds;
    uint64_t coverage;
  };

  std::string name;
  std::string engine;
  double seconds = 0;
  uint64_t executions = 0;
  size_t corpus_size = 0;
  std::vector<Point> points;  ///< Where the coverage changed.
  /// AFL++'s percentage: the lowest of the last run's turns.
  std::optional<double> stability;

  [[nodiscard]] uint64_t coverage() const {
    return points.empty() ? 0 : points.back().coverage;
  }
};

inline constexpr const char* kFlakyCause =
    "a crash that does not repeat on its own";

struct CampaignFinding {
  std::string fuzzer;  ///< The first to find it.
  std::string group;   ///< Findings of one group with one cause are duplicates.
  std::string cause;
  std::string input;  ///< Minimised; a path inside the campaign's folder.
  std::string meaning;
  std::string report;
  std::string command;
  std::string users_fuzzer;  ///< Its path, if it was not one of ours.
  std::string planted;
  uint64_t hits = 1;
  bool fixed = false;  ///< It passed when a later run began.
  /// If it is flaky, the Fuzzer::Build that crashed. A replay in that build
  /// proves nothing.
  std::string build;
  bool missing = false;  ///< It is open, and its input is gone.
  std::string id;        ///< For a known-failures file.
  /// That of its input, then others on which it was seen. A place tells a
  /// user's crash from another, so that has kAnyVariant.
  std::vector<std::string> variants = {kAnyVariant};
  /// Those that it was found under. The oldest campaigns lack them.
  std::optional<std::string> conventions;
  bool reviewed = false;  ///< This run replayed it.
};

struct Ledger {
  std::vector<Series> series;
  std::vector<CampaignFinding> findings;

  // Of this run alone.
  std::map<std::string, uint64_t> executed;  ///< By each fuzzer asked for.
  std::vector<std::string> untried;  ///< What could not be run, and why.
  std::map<std::string, std::set<std::string>>
      starved;  ///< Fuzzer, and causes.
  KnownFailures known;
  std::vector<Conformance> suites;  ///< Asked of users' fuzzers.
  std::vector<std::string> notes;

  static Ledger Load(const std::string& path);
  [[nodiscard]] Json ToJson() const;
  [[nodiscard]] std::string Text(const std::string& folder) const;
  /// One page that loads nothing and runs no script.
  [[nodiscard]] std::string Html() const;

  /// A new one if there is none.
  Series& SeriesOf(const std::string& name, const std::string& engine);
  [[nodiscard]] size_t OpenFindings() const;
  [[nodiscard]] uint64_t Executions() const;
  /// What could not be tried in this run, and why.
  [[nodiscard]] std::vector<std::string> NotRun() const;
  [[nodiscard]] std::vector<std::string> Starved() const;
  [[nodiscard]] Tally Count() const;

  // Defined in known_findings.cc.
  [[nodiscard]] bool IsKnown(const CampaignFinding& finding) const;
  /// Those of the suites, and the open findings, which are beyond them.
  [[nodiscard]] Findings AllFindings() const;
  /// The open findings as failures, with what became of the known ones.
  [[nodiscard]] Report ToReport() const;
};

/// The usual spelling of a variant that a finding may have. Empty if it is
/// none.
std::string FindingVariantName(std::string_view text);

/// What to tell the subject's kit of the known failures: a
/// Fuzzer::known_faults.
std::string KnownFaultsOf(const targets::Subject& subject,
                          const KnownFailures& known);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_LEDGER_H_
