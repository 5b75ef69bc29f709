// Replays the crash inputs that people get, and says what they mean.
#ifndef HARNESS_FUZZ_REPRO_H_
#define HARNESS_FUZZ_REPRO_H_

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/fuzz/triage.h"
#include "support/tally.h"

namespace plumbline::harness {

struct ReproOptions {
  std::vector<std::string> paths;  ///< Files, or folders that hold crashes.
  std::string target;              ///< If empty, worked out for each file.
  std::string fuzzer;              ///< A user's kit-built fuzzer.
  std::string planted;
};

/// A file that passes or has no verdict, or all the files that fail with one
/// cause.
struct Reproduced {
  static constexpr const char* kNoTarget =
      "its name tells no target, and it passes all of ours";

  std::vector<std::string> files;
  std::string target;  ///< "regression" for a regression file.
  const targets::Subject* subject = nullptr;   ///< Null if no target is known.
  std::shared_ptr<const targets::Case> input;  ///< Minimised, if it fails.
  std::string sizes;                           ///< "40 bytes, minimised to 9"
  std::optional<Crash> crash;
  std::string not_run;  ///< Why there is no verdict, if there is none.
  std::set<std::string> other_causes;  ///< That the files also fail with.
  std::string conventions;  ///< From the environment or the campaign.
  std::string command;      ///< Repeats it, in any shell.
};

struct ReproReport {
  std::vector<Reproduced> results;
  std::vector<std::string> skipped;  ///< Each says what, and why.

  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] Json ToJson() const;
};

/// Of an engine's or a campaign's folder, takes only the crashes and hangs.
/// Throws InputError for a folder that holds none.
ReproReport Reproduce(const ReproOptions& options);

/// Writes FOLDER/<subject>/NAME.json for each finding, or for the one input if
/// there is none, and says so. It replaces no file. An empty `folder` stands
/// for
/// ./regressions, unless that is absent and we run from a checkout's build.
void SaveRegressions(const ReproReport& report, const std::string& name,
                     std::string folder);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_REPRO_H_
