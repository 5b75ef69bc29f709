// Checks the implementation that another program serves.
#ifndef HARNESS_CONFORM_CONFORM_H_
#define HARNESS_CONFORM_CONFORM_H_

#include <memory>
#include <string>
#include <vector>

#include "harness/report/known_failures.h"
#include "targets/engine/protocol.h"

namespace plumbline::harness {

/// Register one to give a subject's protocol questions from real runtimes,
/// which targets/ cannot run.
struct FullerProtocol {
  std::string subject;
  std::function<std::shared_ptr<targets::Protocol>()> make;
};

/// Throws an InputError that lists the subjects that have one.
std::shared_ptr<targets::Protocol> MakeProtocol(const std::string& subject);

/// The regression files of that subject in a folder, at any depth. Throws
/// InputError if there is none, or if our decoder or model fails one.
std::vector<JsonView> LoadUsersRegressions(const std::string& folder,
                                           const std::string& subject);

inline constexpr uint64_t kFixedSeed = 1;

struct ConformOptions {
  std::string subject;
  std::vector<std::string> adapter;
  uint64_t seed = kFixedSeed;
  double timeout = 2;  ///< For one reply.
  /// Skips no question for a crash, so that a known one hides no other.
  bool past_every_crash = false;
  /// Lines that release 0.1.0 wrote have counts from a run that soon gave up
  /// on a crash, so this one does the same there.
  std::vector<KnownFailure> known;
  /// Also asks the cases of the default seed, and asks those first, so that
  /// their counts are the same in every run.
  bool with_fixed_cases = false;
  std::vector<JsonView> regressions;  ///< The user's own.
};

Report Conform(const targets::Protocol& protocol,
               const ConformOptions& options);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_CONFORM_H_
