// "merge FOLDER", and the sum of the profiles there.
#ifndef TARGETS_PPROF_SUITE_H_
#define TARGETS_PPROF_SUITE_H_

#include "targets/conformance/suite.h"
#include "targets/pprof/ours.h"

namespace plumbline::targets::pprof {

/// What every case of this subject is.
class HasProfiles : public Case {
 public:
  [[nodiscard]] virtual const Input& input() const = 0;
};

CasePtr CaseOf(Input input);

Suite MakeSuite();

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

/// Two ordinary profiles that differ in one field, for each field that a merge
/// heeds.
std::vector<CasePtr> NearPairs();

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_SUITE_H_
