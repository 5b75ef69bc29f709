// Names the cause of a decoder's wrong answers: it finds the known faults that,
// put into a decoder of ours, make that decoder give the same answers.
#ifndef HARNESS_CONFORM_DIAGNOSIS_H_
#define HARNESS_CONFORM_DIAGNOSIS_H_

#include <string>
#include <vector>

#include "harness/conform/adapter_client.h"
#include "harness/conform/questions.h"
#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"

namespace plumbline::harness {

struct Exchange {
  Question question;
  Reply reply;
  std::vector<targets::linetable::Mismatch> mismatches;
};

struct Cause {
  std::string id;
  std::string summary;
  std::string option;  ///< The convention that would accept it, if any.
  bool warning = false;
  bool catch_all = false;
};

inline constexpr const char* kSizeCapId = "size_cap";

/// What is wrong with a decoder on one Python version.
class Diagnosis {
 public:
  Diagnosis(const std::vector<Exchange>& exchanges,
            targets::linetable::Conventions conventions);

  [[nodiscard]] Cause CauseOf(
      const targets::linetable::Request& request,
      const targets::linetable::Mismatch& mismatch) const;

  /// The size of the largest valid table for which it gave a line.
  [[nodiscard]] size_t largest_answered() const { return largest_answered_; }

 private:
  [[nodiscard]] const targets::linetable::KnownFault* Blame(
      const targets::linetable::Request& request,
      const targets::linetable::Mismatch& mismatch) const;

  targets::linetable::Conventions conventions_;
  targets::linetable::FaultSet declared_ = 0;
  targets::linetable::FaultSet faults_ = 0;
  size_t largest_answered_ = 0;
};

Cause CauseOf(const Breakdown& breakdown, Topic topic);

}  // namespace plumbline::harness

#endif  // HARNESS_CONFORM_DIAGNOSIS_H_
