// Judges a profile: each stack by the smallest edit that makes it one that the
// program can have, and then all of them together.
#ifndef HARNESS_PROBE_SAMPLED_JUDGE_H_
#define HARNESS_PROBE_SAMPLED_JUDGE_H_

#include "harness/probe/fault.h"
#include "harness/probe/sampled/samples.h"
#include "harness/report/report.h"

namespace plumbline::harness::sampled {

/// In place of a construct, where none is to blame.
inline constexpr const char* kAnyCall = "any_call";
inline constexpr double kUsualTolerance = 0.02;
/// A call that is due so many samples never has under a tenth by chance.
inline constexpr double kDue = 20;
/// A count is never off by so many standard errors by chance.
inline constexpr double kSureErrors = 4;

/// Of the samples that have one stack, or that should have had it.
struct Judgement {
  [[nodiscard]] bool IsIdle() const { return !fault && work == Work::kNone; }

  std::optional<Fault> fault = Fault::kImpossibleStack;
  std::string construct = kAnyCall;
  Amount amount;
  const Stack* shown = nullptr;
  Steps right;
  Work work = Work::kNone;
  std::set<std::string> calls;  ///< Those that they may be under.
  std::string lack;             ///< Of missing samples: how many, in words.
};

/// One for each stack that the profile has, and each that it wrongly lacks.
std::vector<Judgement> JudgeStacks(const Program& program,
                                   const Samples& samples);

/// The second part of a cause's id.
std::string ConstructOf(std::string_view id);

/// It has one row, which could not run if the samples do not settle it.
Report JudgeSamples(const Program& program, const Samples& samples,
                    double tolerance = kUsualTolerance);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_JUDGE_H_
