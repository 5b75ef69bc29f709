// The words of a report on a sampled profile.
#ifndef HARNESS_PROBE_SAMPLED_EXAMPLE_H_
#define HARNESS_PROBE_SAMPLED_EXAMPLE_H_

#include "harness/probe/sampled/judge.h"

namespace plumbline::harness::sampled {

/// The wrong samples that have one stack.
struct Wrong {
  Fault fault;
  std::string_view construct;
  double weight = 0;
  const Stack* shown = nullptr;
  Steps right;
};

/// Gives the group its commonest stack, and any pattern in its wrong lines.
void Illustrate(const Program& program, const Samples& samples,
                const std::vector<Wrong>& members, FailureGroup& group);

/// What the profile leaves out, and so was not judged.
std::vector<std::string> Omissions(const Program& program,
                                   const Samples& samples);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_EXAMPLE_H_
