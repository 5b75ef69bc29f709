// Replays one input in a child, names why it fails, and makes it smaller. A
// child that cannot run says nothing of its input, so that throws InputError.
#ifndef HARNESS_FUZZ_TRIAGE_H_
#define HARNESS_FUZZ_TRIAGE_H_

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/fuzz/fuzzer.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/error.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness {

using targets::Crash;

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

  /// Why the input fails; nothing if it passes. A check's finding is followed
  /// by what shows once that is passed over. A crash's report may be that of an
  /// earlier input with the same stack.
  std::vector<Crash> Causes(const std::string& input);

  /// Whether all of these files pass, in one run.
  bool Pass(const std::vector<std::string>& paths,
            const PassedOver& passed_over = {});

  /// A smaller input with the same cause, found within a few seconds.
  FailingInput Minimise(const FailingInput& failing);

 private:
  std::optional<Crash> RunOn(const std::vector<std::string>& paths,
                             bool symbolize, const PassedOver& passed_over);
  [[nodiscard]] Command CommandFor(const std::vector<std::string>& paths,
                                   const PassedOver& passed_over) const;
  std::optional<Crash> FirstCause(const std::string& input,
                                  const PassedOver& passed_over);

  Fuzzer fuzzer_;
  ScratchFolder scratch_;
  Command command_;
  Command control_;
  bool started_ = false;
  std::set<std::string> hangs_;  // Causes that have used up their time once.
  std::map<std::string, Crash> symbolized_;  // By signature.
};

/// Checks a regression file's text in the replayer.
std::optional<Crash> ReplayRegression(const std::string& text,
                                      const std::string& planted);

/// The simplest bytes for that target that still fail, of those tried within
/// `seconds`.
std::string ShrinkInput(const targets::Target& target, const std::string& input,
                        const std::function<bool(const std::string&)>& fails,
                        double seconds);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_TRIAGE_H_
