// Our builder and the planted one, as the check sees them.
#ifndef TARGETS_INLINING_OURS_H_
#define TARGETS_INLINING_OURS_H_

#include "plumbline/pprof.h"
#include "targets/engine/subject.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// Serves a table of symbols, which must outlive it.
class TableSymbolizer : public plumbline::inlining::Symbolizer {
 public:
  explicit TableSymbolizer(const Symbols& symbols) : symbols_(symbols) {}

  std::optional<plumbline::inlining::Symbol> Symbolize(
      plumbline::inlining::Site site) override;

 private:
  const Symbols& symbols_;
};

struct Built {
  plumbline::inlining::Profile profile;
  std::vector<oracle::inlining::Refusal> refusals;
};
Built Build(plumbline::inlining::Symbolizer& symbolizer,
            const std::vector<Stack>& stacks);

std::vector<Location> ByContent(const plumbline::pprof::Profile& profile,
                                const plumbline::pprof::Sample& sample);
Profile ByContent(const Built& built);

/// The Implementation.
Profile CompressWithOurs(const Symbols& symbols,
                         const std::vector<Stack>& stacks);

/// These two are in planted/. That builder is for valid programs only.
const std::vector<PlantedBug>& PlantedBugs();
Implementation FaultyBuilder(const Planting& planted);

/// pprof::Builder sums values by the model's Locations and by labels.
Verdict CheckWholeProfile(const Input& input);

/// pprof::Symbolize gives the model's Locations, from bare and from split ones.
Verdict CheckRepair(const Input& input);

/// The check, the two above, and what only our builder promises: a canonical
/// profile, and the same one from a symbolizer that has no marks.
Verdict CheckOurs(const Input& input, Laws laws = {});

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_OURS_H_
