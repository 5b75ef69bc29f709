// "inlining FOLDER", and a profile of the stacks there.
#ifndef TARGETS_INLINING_SUITE_H_
#define TARGETS_INLINING_SUITE_H_

#include "targets/conformance/suite.h"
#include "targets/inlining/check.h"

namespace plumbline::targets::inlining {

/// What every case of this subject is.
class HasStacks : public Case {
 public:
  [[nodiscard]] virtual const Input& input() const = 0;
};

CasePtr CaseOf(Input input);

/// Throws InputError.
Input InputOf(const Request& request);

Suite MakeSuite();

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

}  // namespace plumbline::targets::inlining

#endif  // TARGETS_INLINING_SUITE_H_
