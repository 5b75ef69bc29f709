// Judges a profile: each stack by the smallest edit that makes it one that the
// program can have, and then all of them together.
#ifndef HARNESS_PROBE_SAMPLED_JUDGE_H_
#define HARNESS_PROBE_SAMPLED_JUDGE_H_

#include <set>

#include "harness/probe/fault.h"
#include "harness/probe/sampled/samples.h"
#include "harness/report/report.h"

namespace plumbline::harness::sampled {

/// In place of a construct, where none is to blame.
inline constexpr const char* kAnyCall = "any_call";
inline constexpr double kUsualTolerance = 0.02;

/// Of the samples that have one stack.
struct Judgement {
  std::optional<Fault> fault = Fault::kImpossibleStack;
  std::string construct = kAnyCall;
  double weight = 0;
  const Stack* shown = nullptr;
  Steps right;
  Work work = Work::kNone;
  std::set<int> reached;  ///< The functions that they may be in.
};

class Judge {
 public:
  /// Both must outlive it.
  Judge(const Program& program, const Samples& samples);

  [[nodiscard]] Judgement operator()(const Stack& stack) const;
  /// Each way to a loop, as it is if its part of `weight` is missing.
  [[nodiscard]] std::vector<Judgement> Ways(double weight) const;

 private:
  struct Hop {
    Step call;      ///< A leaf's line is that of its loop.
    Steps inlined;  ///< What follows it, if the profile omits such functions.
  };
  struct Path {
    std::vector<Hop> hops;
    std::string construct;
    double share = 1;  ///< Of the time, roughly.
  };
  /// Frames that are edited, the fault, and frames on a wrong line.
  using Distance = std::tuple<size_t, std::optional<Fault>, size_t>;

  void AddPaths(int function, Path path);
  [[nodiscard]] bool Fits(const Hop& hop, const Step& step, bool is_leaf) const;
  [[nodiscard]] Distance Measure(std::span<const Hop> hops,
                                 const Steps& shown) const;
  [[nodiscard]] Work WorkOf(std::span<const Hop> hops, int64_t line) const;

  const Program& program_;
  const Samples& samples_;
  Outline outline_;
  std::vector<Path> paths_;
};

/// Gives the group its commonest stack, and any pattern in its wrong lines.
void Illustrate(const Program& program, const Samples& samples,
                const std::vector<Judgement>& members, FailureGroup& group);

/// What the profile leaves out, and so was not judged.
std::vector<std::string> Omissions(const Program& program,
                                   const Samples& samples);

/// The second part of a cause's id.
std::string ConstructOf(std::string_view id);

/// It has one row, which could not run if the samples do not settle it.
Report JudgeSamples(const Program& program, const Samples& samples,
                    double tolerance = kUsualTolerance);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_JUDGE_H_
