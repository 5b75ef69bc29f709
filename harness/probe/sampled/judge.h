// Judges a profile: each stack by the smallest edit that makes it one that the
// program can have, and then all of them together.
#ifndef HARNESS_PROBE_SAMPLED_JUDGE_H_
#define HARNESS_PROBE_SAMPLED_JUDGE_H_

#include "harness/probe/fault.h"
#include "harness/probe/sampled/samples.h"
#include "harness/report/report.h"

namespace plumbline::harness::sampled {

struct Judgement {
  std::optional<Fault> fault = Fault::kImpossibleStack;
  /// Of the nearest stack. Empty if that leaves it open.
  std::string_view construct;
  Steps nearest;  ///< Its leaf has no line, unless that is the one shown.
};

class Judge {
 public:
  /// `program` must outlive it.
  Judge(const Program& program, bool omits_inlined);

  [[nodiscard]] Judgement operator()(const Steps& shown,
                                     bool may_lack_root) const;

 private:
  struct Hop {
    Step call;
    Steps inlined;  ///< What follows it, if the profile omits such functions.
  };
  struct Path {
    std::vector<Hop> hops;
    std::string_view construct;
  };

  void AddPaths(int function, Path path, bool omits_inlined);
  [[nodiscard]] bool Fits(const Hop& hop, int64_t line, bool is_leaf) const;
  struct Distance;
  [[nodiscard]] Distance Measure(std::span<const Hop> hops,
                                 const Steps& shown) const;

  const Program& program_;
  std::vector<Path> paths_;
};

enum class Accuracy : uint8_t {
  kUsual,
  kExact,    ///< One wrong sample fails it.
  kInexact,  ///< Its makers say that it can be wrong, so faults only warn.
};

/// In a group's id, for a fault that needs no particular construct.
inline constexpr const char* kAnyCall = "any_call";

/// The second part of a cause's id.
std::string ConstructOf(std::string_view id);

/// It has one row, which could not run if there are too few samples to say.
Report JudgeSamples(const Program& program, const Samples& samples,
                    Accuracy accuracy);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_JUDGE_H_
