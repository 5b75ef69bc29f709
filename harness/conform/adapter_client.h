// Our side of the adapter protocol. It sends one request at a time, so that
// whatever goes wrong is known to belong to that request.
#ifndef HARNESS_CONFORM_ADAPTER_CLIENT_H_
#define HARNESS_CONFORM_ADAPTER_CLIENT_H_

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "harness/conform/conform.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "targets/conformance/suite.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness {

/// Why a request got no usable reply.
struct Breakdown {
  enum Kind : uint8_t {
    kCrash,
    kHang,
    kFlood,
    kNonsense,
    kNoFlush,
    kStopsEarly
  };

  Kind kind;
  std::string what;    ///< "it was killed by SIGSEGV"
  std::string errors;  ///< Its standard error.
  bool timed_out = false;
  std::string ending;                   ///< "SIGSEGV", "status_3"
  std::optional<targets::Crash> crash;  ///< If its standard error reports one.

  [[nodiscard]] targets::Cause CauseOn(const targets::Topic& topic) const;
};

struct Reply {
  std::string line;
  bool right = false;
  std::optional<Breakdown> breakdown;  ///< If set, there is no line.
  std::string reason;                  ///< What followed `error`.
};

/// Returns the path with which the question's line ends.
std::string WriteFilesOf(const targets::Suite& suite,
                         const targets::Request& request,
                         const std::string& folder);

class AdapterClient {
 public:
  /// Runs the adapter once on `plain`, to learn how long it takes to start.
  /// Throws InputError if it cannot be run.
  AdapterClient(const ConformOptions& options, const targets::Question& plain);

  /// Restarts the adapter as needed. A breakdown is tried again on a fresh
  /// adapter, to tell a bad request from a bad adapter. Throws InputError if
  /// the adapter never reads the first request.
  Reply Ask(const targets::Question& question);

  /// One try, with this timeout.
  Reply AskOnce(const targets::Question& question, double timeout);

  /// Ends the adapter's input. Says what went wrong then, if anything did.
  std::string Finish();

  /// The next request goes to a fresh adapter, whose crash report is its own.
  void Restart() {
    child_.reset();
    symbolizes_ = true;
  }

 private:
  /// With its newline. It puts the question's files in place.
  std::string RequestOf(const targets::Question& question);
  [[nodiscard]] Reply Judge(const targets::Question& question,
                            std::string line) const;
  /// Asks another adapter. Nothing if that has neither replied nor ended.
  std::optional<bool> RepliesOnceInputCloses(const std::string& request,
                                             double seconds);
  std::optional<std::string> LineFor(const std::string& request,
                                     double timeout);
  Reply ReplyOf(const targets::Question& question,
                const std::optional<std::string>& line, double timeout);
  Breakdown Silence(double timeout);
  targets::Crash Symbolized(targets::Crash crash,
                            const targets::Question& question);
  void RequireThatItRuns(const Breakdown& breakdown);

  Command command_;
  targets::Solver solver_;
  const targets::Suite& suite_;
  const targets::Declared& declared_;
  std::optional<ScratchFolder> folder_;
  targets::Files files_;  // Those in `folder_`.
  std::string path_;
  double timeout_;
  double start_seconds_ = 0;
  std::unique_ptr<Subprocess> child_;
  bool has_run_ = false;
  bool samples_hangs_ = true;  // Only a sanitized kit does.
  size_t replies_ = 0;         // From this child.
  bool symbolizes_ = true;     // Until the first crash, as more may follow.
  std::map<std::string, targets::Crash> crash_of_signature_;
  std::set<std::string> repeated_;  // Crashes that a fresh adapter had too.
};

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_ADAPTER_CLIENT_H_
