#ifndef TARGETS_LINETABLE_SUITE_H_
#define TARGETS_LINETABLE_SUITE_H_

#include "targets/linetable/recorded.h"

namespace plumbline::targets::linetable {

extern const Registered<Subject> kSubject;

/// "PYTHON FIRST_LINE TABLE OFFSET...", and one answer per offset.
Suite MakeSuite();

/// With the offsets at which decoders go wrong, beside its own.
CasePtr Widened(Request request,
                std::shared_ptr<const Origin> origin = nullptr);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_SUITE_H_
