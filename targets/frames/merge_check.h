// Merges generated Python stacks with the native stacks that would run them.
#ifndef PLUMBLINE_TARGETS_FRAMES_MERGE_CHECK_H_
#define PLUMBLINE_TARGETS_FRAMES_MERGE_CHECK_H_

#include <optional>
#include <string>
#include <vector>

#include "oracles/choices.h"
#include "oracles/frames/process.h"
#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Function names, leaf first, with a Python frame as `name (file:line)`.
/// Nothing stands for a mismatch.
using MixedStack = std::optional<std::vector<std::string>>;

Problem CheckMerged(const std::vector<std::string>& native,
                    const decoder::Thread& thread, const MixedStack& truth,
                    const Implementation& implementation);

struct MergeCase {
  model::Process process;  ///< It has one thread.
  std::vector<std::string> native;
  MixedStack truth;
  /// If set, the leaf frame claims this evaluation in place of its own.
  std::optional<uint32_t> forged_evaluation;
};

MergeCase GenerateMergeCase(oracle::Choices& choices);
Problem CheckMerge(const MergeCase& input, const Implementation& implementation);
std::string Show(const MergeCase& input);

}  // namespace plumbline::targets::frames

#endif  // PLUMBLINE_TARGETS_FRAMES_MERGE_CHECK_H_
