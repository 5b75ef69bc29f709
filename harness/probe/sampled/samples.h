// A profile, cut down to the frames of one program.
#ifndef HARNESS_PROBE_SAMPLED_SAMPLES_H_
#define HARNESS_PROBE_SAMPLED_SAMPLES_H_

#include <map>

#include "harness/formats/profile_files.h"
#include "harness/probe/sampled/program.h"

namespace plumbline::harness::sampled {

struct Step {
  int function = 0;
  int64_t line = 0;  ///< 0 if it is not stated.

  friend bool operator==(const Step&, const Step&) = default;
  friend bool operator<(const Step& a, const Step& b) {
    return std::pair(a.function, a.line) < std::pair(b.function, b.line);
  }
};
using Steps = std::vector<Step>;  ///< Root first.

struct Samples {
  std::string format;
  /// By the stack, and whether it may lack its root end.
  std::map<std::pair<Steps, bool>, uint64_t> counts;
  std::map<Step, std::string> printed;
  uint64_t elsewhere = 0;  ///< Samples with none of the program's frames.
  bool of_another_program = false;
  /// What is so of the whole file, and limits what can be judged.
  bool omits_inlined = false;
  std::vector<std::string> notes;
};

/// `folder` has the built program, for a profile that has only addresses.
Samples LoadSamples(const std::string& path, const Program& program,
                    const std::string& folder,
                    const pprof::Limits& limits = {});

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_SAMPLES_H_
