// Shows that the fuzzing works: how soon each planted bug is found from
// nothing.
#ifndef HARNESS_FUZZ_SCOREBOARD_H_
#define HARNESS_FUZZ_SCOREBOARD_H_

#include <string>
#include <vector>

#include "harness/fuzz/fuzzer.h"
#include "support/json.h"
#include "support/tally.h"

namespace plumbline::harness {

struct Score {
  Fuzzer fuzzer;
  // What each trial that found the bug took, from the engine's start.
  std::vector<double> seconds;
  std::vector<uint64_t> executions;
  bool stalled = false;  ///< In a trial that missed, the engine ran no input.
};

struct Scoreboard {
  size_t seeds = 0;  ///< Each bug has a trial for each.
  double goal = 0;   ///< Seconds; also each trial's limit.
  std::vector<Score> scores;

  /// Bugs, each by its median trial.
  [[nodiscard]] Tally Count() const;
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] Json ToJson() const;
};

Scoreboard RunScoreboard(const std::vector<Fuzzer>& bugs, size_t seeds,
                         double goal, size_t jobs);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_SCOREBOARD_H_
