// Names the cause of a decoder's wrong answers: it finds the known faults that,
// put into a decoder of ours, make that decoder give the same answers.
#ifndef TARGETS_LINETABLE_DIAGNOSIS_H_
#define TARGETS_LINETABLE_DIAGNOSIS_H_

#include <vector>

#include "targets/linetable/planted/faulty_decoder.h"
#include "targets/linetable/questions.h"

namespace plumbline::targets::linetable {

/// What is wrong with a decoder on one Python version.
class FaultModel {
 public:
  FaultModel(const std::vector<Exchange>& exchanges,
             const Conventions& conventions);

  [[nodiscard]] Cause CauseOf(const TableQuestion& question, const Model& model,
                              const Mismatch& mismatch) const;

 private:
  [[nodiscard]] const KnownFault* Blame(const Request& request,
                                        const Model& model,
                                        const Mismatch& mismatch) const;

  FaultSet declared_ = 0;
  FaultSet faults_ = 0;
  size_t largest_answered_ = 0;  // Of the valid tables that got a line.
};

inline constexpr const char* kSizeCapId = "size_cap";

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_DIAGNOSIS_H_
