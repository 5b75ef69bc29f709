// Checks the implementation that another program serves.
#ifndef HARNESS_CONFORM_CONFORM_H_
#define HARNESS_CONFORM_CONFORM_H_

#include <string>
#include <vector>

#include "harness/report/known_failures.h"
#include "targets/conformance/suite.h"

namespace plumbline::harness {

/// Cases from a runtime of the user's. They are beyond the suite.
struct RealCases {
  using Sink = std::function<void(const targets::CasePtr&)>;

  std::string variant;
  std::string name;
  std::function<void(const Sink&)> record;
};

/// Register one to give `conform` an option that names such a runtime, which
/// targets/ cannot run.
struct RealRuntime {
  std::string subject;
  std::string option;
  std::string value_name;
  std::string help;
  std::function<RealCases(const std::string& given)> open;
};

/// Throws an InputError that lists the subjects that have a suite.
const targets::Subject& SubjectWithSuite(const std::string& name);

/// The regression files of that subject in a folder, at any depth. Throws
/// InputError if there is none, or if our decoder or model fails one.
std::vector<JsonView> LoadUsersRegressions(const std::string& folder,
                                           const std::string& subject);

struct ConformOptions {
  const targets::Subject* subject = nullptr;
  std::vector<std::string> adapter;
  targets::Solver solver;  ///< If set, it replies in place of the adapter.
  targets::Declared declared;
  uint64_t seed = 1;                     ///< The suite's.
  std::optional<uint64_t> further_seed;  ///< Its cases are beyond the suite.
  double seconds = 0;  ///< So are those of later seeds, asked for this long.
  std::vector<JsonView> regressions;  ///< The user's own.
  std::vector<RealCases> real;
  double timeout = 2;  ///< For one reply.
  /// If set, failures are matched with it, and pinned. No question is then
  /// skipped for a crash, so that a known one hides no other.
  const KnownFailures* known = nullptr;
  /// Set if `known` is not being written, so that a new hang settles the run.
  bool only_gates = false;
  size_t most_breakdowns = SIZE_MAX;  ///< Past these, there is no verdict.
};

struct Conformance {
  Report report;
  Findings findings;
};

Conformance Conform(const ConformOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_CONFORM_H_
