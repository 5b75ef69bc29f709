// Our library, as the check sees it.
#ifndef TARGETS_PPROF_OURS_H_
#define TARGETS_PPROF_OURS_H_

#include <optional>
#include <vector>

#include "plumbline/pprof.h"
#include "targets/pprof/check.h"

namespace plumbline::targets::pprof {

namespace ours = ::plumbline::pprof;

std::optional<ours::Error> MergeAll(std::vector<ours::Profile> inputs,
                                    ours::Profile& merged);

std::optional<ours::Error> MergeLeniently(std::vector<ours::Profile> inputs,
                                          ours::Profile& merged);

/// A planted bug replaces one of them.
struct Steps {
  decltype(&ours::Read) read = ours::Read;
  decltype(&ours::Write) write = ours::Write;
  decltype(&MergeAll) merge = MergeAll;
  decltype(&MergeAll) merge_leniently = MergeLeniently;
};

struct Planted {
  const char* name;
  const char* fault;
  const char* target;
  Steps steps;
};

/// Defined in planted/planted.cc.
std::span<const Planted> PlantedBugs();

/// Its errors are "kind: message".
class Ours : public Implementation {
 public:
  explicit Ours(Steps steps = {}, bool lenient = false)
      : steps_(steps),
        rules_(lenient ? ours::Rules::kLenient : ours::Rules::kStrict) {}

  [[nodiscard]] Reply Rewrite(std::string_view file,
                              size_t max_size) const override;
  [[nodiscard]] Reply Merge(std::span<const std::string_view> files,
                            size_t max_size) const override;
  [[nodiscard]] bool IsCanonical() const override { return true; }

 private:
  [[nodiscard]] Reply Answer(std::optional<ours::Error> error,
                             const ours::Profile& profile,
                             ours::Compression compression) const;

  Steps steps_;
  ours::Rules rules_;
};

/// The check, and what only our library promises: its types in memory, the kind
/// and place of each error, and the same bytes from any grouping of a merge.
Verdict CheckOurs(const Input& input, Laws laws = {});

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_OURS_H_
