// A profile, cut down to the frames of one program.
#ifndef HARNESS_PROBE_SAMPLED_SAMPLES_H_
#define HARNESS_PROBE_SAMPLED_SAMPLES_H_

#include <set>

#include "harness/formats/profile_files.h"
#include "harness/probe/sampled/program.h"

namespace plumbline::harness::sampled {

/// Fewer samples than this show nothing.
inline constexpr double kFewest = 10;

/// In place of a function: `main`, and any other code in the program's file.
inline constexpr int kMain = -1;
inline constexpr int kTopLevel = -2;

struct Step {
  int function = 0;
  int64_t line = 0;  ///< 0 if it is not stated.
  enum File : uint8_t { kUnstated, kOurs, kAnother } file = kUnstated;

  friend auto operator<=>(const Step&, const Step&) = default;
};
using Steps = std::vector<Step>;  ///< Root first.

/// What a profile may leave out, if it does so throughout.
enum Detail : uint8_t {
  kLeafLines,
  kCallerLines,
  kFiles,
  kInlinedFrames,
  kMainFrame,
  kTopLevelFrame,
};
using Details = std::set<Detail>;

/// Of samples. Their times are scaled, so that a profile weighs what it counts.
struct Amount {
  void Add(Amount more, double times = 1) {
    weight += times * more.weight;
    count += times * more.count;
  }

  double weight = 0;
  double count = 0;
};

struct Stack {
  Steps steps;
  std::string printed;  ///< Those frames, as the profile has them.
  Details details;      ///< Those that it has, or that the profile has.
  bool may_lack_root = false;
  Amount amount;
};

struct Samples {
  std::string format;
  std::vector<Stack> stacks;
  Details details;  ///< Those that are in kFewest samples.

  // Those that have none of the program's functions.
  Amount lost;            ///< Of its thread, while it ran.
  Amount elsewhere;       ///< Of other threads, or from before it started.
  Amount unplaced;        ///< The rest.
  std::string_view hint;  ///< Why it may have no samples.
  bool of_allocations = false;
  bool looked_up = false;  ///< We gave names and lines to its addresses.
};

/// `folder` has the built program, for a profile that has only addresses.
/// Gives the format's name.
const char* ReadSamplesIn(const std::string& folder, const std::string& path,
                          const SampleSink& sink, const pprof::Limits& limits);
Samples LoadSamples(const std::string& path, const Program& program,
                    const std::string& folder,
                    const pprof::Limits& limits = {});

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_SAMPLES_H_
