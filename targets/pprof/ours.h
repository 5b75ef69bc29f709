// Has our library, or a planted bug, rewrite and merge an input's files.
#ifndef TARGETS_PPROF_OURS_H_
#define TARGETS_PPROF_OURS_H_

#include <optional>
#include <vector>

#include "plumbline/pprof.h"
#include "targets/engine/subject.h"
#include "targets/pprof/judge.h"

namespace plumbline::targets::pprof {

namespace ours = ::plumbline::pprof;

struct Input {
  std::vector<std::string> files;
  /// The limit on each file's uncompressed size. It also bounds the model.
  size_t max_size = 16 << 10;
  /// Whether they are read and merged by the lenient rules, as pprof does.
  bool lenient = false;

  [[nodiscard]] ours::Limits limits() const {
    return {max_size, lenient ? ours::Rules::kLenient : ours::Rules::kStrict};
  }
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

std::optional<ours::Error> MergeAll(std::vector<ours::Profile> inputs,
                                    ours::Profile& merged);

std::optional<ours::Error> MergeLeniently(std::vector<ours::Profile> inputs,
                                          ours::Profile& merged);

struct Reply {
  std::string file;   ///< A profile, plain or gzipped.
  std::string error;  ///< "kind: message", if the request was refused.
};

/// A planted bug replaces one of them.
struct Steps {
  decltype(&ours::Read) read = ours::Read;
  decltype(&ours::Write) write = ours::Write;
  decltype(&MergeAll) merge = MergeAll;
  decltype(&MergeAll) merge_leniently = MergeLeniently;

  /// Reads a file, and writes its records back in the same order.
  [[nodiscard]] Reply Rewrite(std::string_view file,
                              const ours::Limits& limits) const;
  [[nodiscard]] Reply Merge(std::span<const std::string_view> files,
                            const ours::Limits& limits) const;
};

/// These two are defined in planted/planted.cc. Only one bug can be planted.
const std::vector<PlantedBug>& PlantedBugs();
Steps StepsWith(const Planting& planted);

/// Has each file rewritten, and the valid ones merged.
Verdict Check(const Truth& truth, const Steps& subject, Laws laws = {});

/// That check, and what only our library promises: its types in memory, the
/// kind and place of each error, and the same bytes from any grouping of a
/// merge.
Verdict CheckOurs(const Input& input, Laws laws = {});

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_OURS_H_
