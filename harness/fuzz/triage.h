// Replays one input in a child, names why it fails, and makes it smaller.
#ifndef HARNESS_FUZZ_TRIAGE_H_
#define HARNESS_FUZZ_TRIAGE_H_

#include <optional>
#include <string>
#include <vector>

#include "harness/fuzz/fuzzer.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"

namespace plumbline::harness {

inline constexpr const char* kHangCause = "hang";

struct Crash {
  std::string cause;   ///< Equal for duplicates.
  std::string report;  ///< The part of the child's output that matters.
};

/// Reads a check's finding, a sanitizer's report or a panic. Nothing if the run
/// went well.
std::optional<Crash> ReadCrash(const Completed& run);

class Replayer {
 public:
  /// If the fuzzer was not built, the plain replayer stands in for it.
  explicit Replayer(Fuzzer fuzzer) : fuzzer_(std::move(fuzzer)) {}

  /// With function names in the cause and the report.
  std::optional<Crash> Replay(const std::string& input);

  /// A cause with addresses for names, which takes a tenth of the time.
  std::optional<std::string> QuickCause(const std::string& input);

  /// Whether all of these files pass, in one run.
  bool Pass(const std::vector<std::string>& paths);

  /// A smaller input with the same cause, found within a few seconds.
  std::string Minimise(const std::string& input, const Crash& crash);

 private:
  std::optional<Crash> RunOn(const std::vector<std::string>& paths,
                             bool symbolize);

  Fuzzer fuzzer_;
  ScratchFolder scratch_;
};

/// Checks a regression file in the replayer.
std::optional<Crash> ReplayRegression(const std::string& path,
                                      const std::string& planted);

/// Whether our fuzzers, and so a sanitized replayer, were built.
bool HaveSanitizedPrograms();

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_TRIAGE_H_
