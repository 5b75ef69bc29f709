// Tells which of a decoder's known faults gave a wrong answer.
#ifndef TARGETS_LINETABLE_BLAME_H_
#define TARGETS_LINETABLE_BLAME_H_

#include "targets/linetable/check.h"
#include "targets/linetable/planted/faulty_decoder.h"

namespace plumbline::targets::linetable {

/// What many decoders do on purpose. Each changes what their faults give.
inline constexpr FaultSet kHabits =
    kPreviousLine | kColumnsFromOne | kLastLinePastEnd;

/// The faults that the conventions make right.
FaultSet DeclaredFaults(const Conventions& conventions);

/// Null unless our decoder, with those faults, gives that very answer.
const KnownFault* Blame(FaultSet faults, const Conventions& conventions,
                        const Request& request, const Model& model,
                        const Mismatch& mismatch);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_BLAME_H_
