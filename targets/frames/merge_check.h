// Merges generated Python stacks with the native stacks that would run them.
#ifndef TARGETS_FRAMES_MERGE_CHECK_H_
#define TARGETS_FRAMES_MERGE_CHECK_H_

#include <optional>
#include <string>
#include <vector>

#include "oracles/choices.h"
#include "plumbline/frames_snapshot.h"
#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Function names, leaf first, with a Python frame as `name (file:line)`.
/// Nothing stands for a mismatch.
using MixedStack = std::optional<std::vector<std::string>>;

struct MergeCase {
  decoder::Snapshot memory;  ///< Its first thread is the one to merge.
  std::vector<std::string> native;
  MixedStack truth;
  /// If set, the leaf frame claims this evaluation in place of its own.
  std::optional<uint32_t> forged_evaluation;
};

MergeCase GenerateMergeCase(oracle::Choices& choices);
Verdict CheckMerge(const MergeCase& input,
                   const Implementation& implementation);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_MERGE_CHECK_H_
