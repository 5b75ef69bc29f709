// The one check for line tables: an implementation's answers against the model.
#ifndef TARGETS_LINETABLE_CHECK_H_
#define TARGETS_LINETABLE_CHECK_H_

#include <string_view>
#include <vector>

#include "targets/engine/finding.h"
#include "targets/linetable/conventions.h"
#include "targets/linetable/request.h"

namespace plumbline::targets::linetable {

enum class Problem : uint8_t {
  kWrongLine,
  kWrongPosition,
  kMissingLine,
  kLineWhereNone,
  kRefused,
  kNegativeOffset,
  kPastEnd,
  kNegativeLine,
  kLinePastDamage,  ///< A warning, unless the conventions are strict.
  kWrongError,
};

struct ProblemText {
  std::string_view id;  ///< Stable: known-failures files hold it.
  std::string_view summary;
  std::string_view option;  ///< The convention that may accept it.
};
ProblemText Describe(Problem problem);

struct Mismatch {
  Problem problem;
  int32_t offset;
  Answer got;
  Answer wanted;
};

/// The model's answer, in full detail.
Answer Truth(const Request& request, const Model& model, int32_t offset);

/// Whether the running line is negative at `offset`, or was before it.
bool FollowsNegativeLine(const Model& model, int32_t offset);

/// Drops the offsets that the conventions waive, so that they are never asked.
void DropWaivedOffsets(Request& request, const Model& model,
                       const Conventions& conventions);

/// Compares one answer per offset with the model. Includes warnings.
std::vector<Mismatch> Judge(const Request& request, const Model& model,
                            const std::vector<Answer>& answers,
                            const Conventions& conventions);

/// Asks, judges, and gives the first mismatch that is not a mere warning.
Verdict Check(const Request& request, const Model& model,
              const Implementation& implementation,
              const Conventions& conventions);

/// Where decoders go wrong: both ends of about `ranges` of the ranges, the end
/// of the table and beyond, and a negative offset. Multiples of `step`.
std::vector<int32_t> TellingOffsets(const Model& model, int step,
                                    size_t ranges);

/// A command that shows the table.
std::string ExplainCommand(const Request& request, int32_t offset);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_CHECK_H_
