// "merge FOLDER", and the sum of the profiles there.
#ifndef TARGETS_PPROF_COURSE_H_
#define TARGETS_PPROF_COURSE_H_

#include "targets/engine/course.h"
#include "targets/pprof/check.h"

namespace plumbline::targets::pprof {

/// What every case of this subject is.
class HasProfiles : public Case {
 public:
  [[nodiscard]] virtual const Input& input() const = 0;
};

CasePtr CaseOf(Input input);

Course MakeCourse();

/// The kit refers to it, or a linker would leave it in the archive.
extern const Registered<Subject> kSubject;

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_COURSE_H_
