// Judges a profile: each stack by the smallest edit that makes it one that the
// program can have, and then all of them together.
#ifndef HARNESS_PROBE_SAMPLED_JUDGE_H_
#define HARNESS_PROBE_SAMPLED_JUDGE_H_

#include <set>

#include "harness/probe/fault.h"
#include "harness/probe/sampled/samples.h"
#include "harness/report/report.h"

namespace plumbline::harness::sampled {

struct Judgement {
  std::optional<Fault> fault = Fault::kImpossibleStack;
  std::string_view construct;  ///< Empty if several fit as well.
  Steps nearest;               ///< The right stack.
  Work work = Work::kNone;
  std::set<int> reached;  ///< The functions that it may be a sample of.
};

class Judge {
 public:
  struct Hop {
    Step call;      ///< A leaf's line is that of its loop.
    Steps inlined;  ///< What follows it, if the profile omits such functions.
  };
  struct Path {
    std::vector<Hop> hops;
    std::string_view construct;
    double share = 1;  ///< Of the time, roughly.
  };

  /// Both must outlive it.
  Judge(const Program& program, const Samples& samples);

  [[nodiscard]] Judgement operator()(const Stack& stack) const;
  [[nodiscard]] const std::vector<Path>& paths() const { return paths_; }

 private:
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

inline constexpr double kUsualTolerance = 0.02;

/// In a group's id, for a fault that needs no particular construct.
inline constexpr const char* kAnyCall = "any_call";

/// The second part of a cause's id.
std::string ConstructOf(std::string_view id);

/// It has one row, which could not run if the samples do not settle it.
Report JudgeSamples(const Program& program, const Samples& samples,
                    double tolerance = kUsualTolerance);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_JUDGE_H_
