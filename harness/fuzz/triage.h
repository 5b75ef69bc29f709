// Replays one input in a child, names why it fails, and makes it smaller. A
// child that cannot run says nothing of its input, so that throws InputError.
#ifndef HARNESS_FUZZ_TRIAGE_H_
#define HARNESS_FUZZ_TRIAGE_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/fuzz/fuzzer.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/error.h"
#include "targets/engine/crash.h"

namespace plumbline::harness {

using targets::Crash;
using targets::kHangCause;

/// Whether someone else ended a fuzzer, as the out-of-memory killer does.
bool WasKilled(const ExitStatus& status);

/// The fuzzer starts, but was killed each time that it ran this input.
class ReplayKilled : public InputError {
 public:
  using InputError::InputError;
};

struct FailingInput {
  std::string bytes;
  Crash crash;
};

class Replayer {
 public:
  /// If our fuzzer was not built, the plain replayer stands in for it.
  explicit Replayer(Fuzzer fuzzer);

  /// The control: a run that checks nothing, and so must succeed.
  void RequireStart();

  /// With function names in the cause and the report.
  std::optional<Crash> Replay(const std::string& input);

  /// A cause with addresses for names, which takes a tenth of the time.
  std::optional<std::string> QuickCause(const std::string& input);

  /// Whether all of these files pass, in one run.
  bool Pass(const std::vector<std::string>& paths);

  /// A smaller input with the same cause, found within a few seconds.
  FailingInput Minimise(const FailingInput& failing);

 private:
  std::optional<Crash> RunOn(const std::vector<std::string>& paths,
                             bool symbolize);

  Fuzzer fuzzer_;
  ScratchFolder scratch_;
  Command command_;
  Command control_;
  bool started_ = false;
};

/// Checks a regression file's text in the replayer.
std::optional<Crash> ReplayRegression(const std::string& text,
                                      const std::string& planted);

/// The simplest bytes for that target that still fail, of those tried within
/// `seconds`. Never empty, as AFL++'s driver would pass that over.
std::string ShrinkInput(const targets::Target& target, const std::string& input,
                        const std::function<bool(const std::string&)>& fails,
                        double seconds);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_TRIAGE_H_
