// The pprof subject's one check: an implementation against the model.
#ifndef TARGETS_PPROF_CHECK_H_
#define TARGETS_PPROF_CHECK_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracles/pprof/model.h"
#include "targets/engine/laws.h"

namespace plumbline::targets::pprof {

namespace model = ::plumbline::oracle::pprof;

struct Input {
  std::vector<std::string> files;
  /// The limit on each file's uncompressed size. It also bounds the model.
  size_t max_size = 16 << 10;
  /// Whether they are read and merged by the lenient rules, as pprof does.
  bool lenient = false;
};

struct Reply {
  std::string file;   ///< A profile, plain or gzipped.
  std::string error;  ///< In any words. Set if the request was refused.
};

/// Anyone's pprof code. Files are profile.proto, plain or gzipped, and one of
/// more than `max_size` bytes once decompressed must be refused.
class Implementation {
 public:
  virtual ~Implementation() = default;

  /// Reads a file, and writes its records back in the same order.
  [[nodiscard]] virtual Reply Rewrite(std::string_view file,
                                      size_t max_size) const = 0;

  /// Sums one or more files, by the rules of docs/pprof.md.
  [[nodiscard]] virtual Reply Merge(std::span<const std::string_view> files,
                                    size_t max_size) const = 0;

  /// Whether a sum's records are promised to be in the model's order, and a
  /// sum that misleads to be refused. Otherwise pprof's plain sum will do.
  [[nodiscard]] virtual bool IsCanonical() const { return false; }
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
Verdict Check(const Truth& truth, const Implementation& implementation,
              Laws laws = {});

/// The first record that differs, if one does.
Verdict Compare(const char* cause, const model::Profile& got,
                const model::Profile& wanted);

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_CHECK_H_
