// Has our library, or a planted bug, rewrite and merge an input's files.
#ifndef TARGETS_PPROF_CHECK_H_
#define TARGETS_PPROF_CHECK_H_

#include "targets/engine/laws.h"
#include "targets/pprof/judge.h"

namespace plumbline::targets::pprof {

class Ours;

struct Input {
  std::vector<std::string> files;
  /// The limit on each file's uncompressed size. It also bounds the model.
  size_t max_size = 16 << 10;
  /// Whether they are read and merged by the lenient rules, as pprof does.
  bool lenient = false;
};

/// An input, and what the model makes of each of its files.
struct Truth {
  explicit Truth(const Input& given);

  [[nodiscard]] std::vector<model::Profile> Terms() const;
  /// Nothing if it overflows, has no terms, or is lenient and still refused.
  [[nodiscard]] std::optional<model::Profile> Sum() const;

  const Input& input;
  std::vector<model::Decoded> files;
  /// For each, whether it is valid and, by the strict rules, compatible with
  /// the first valid one.
  std::vector<bool> summed;
};

/// Has each file rewritten, and the valid ones merged.
Verdict Check(const Truth& truth, const Ours& subject, Laws laws = {});

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_CHECK_H_
