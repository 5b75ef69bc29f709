#include "targets/linetable/blame.h"

namespace plumbline::targets::linetable {

FaultSet DeclaredFaults(const Conventions& conventions) {
  FaultSet declared = 0;
  if (conventions.previous_line) declared |= kPreviousLine;
  if (conventions.columns_from_one) declared |= kColumnsFromOne;
  return declared;
}

const KnownFault* Blame(FaultSet faults, const Conventions& conventions,
                        const Request& request, const Model& model,
                        const Mismatch& mismatch) {
  if (faults == 0 || mismatch.wanted.kind == Answer::kError) return nullptr;
  // What a decoder makes of the damage is judged apart, so leave it out.
  ByteView whole = request.table;
  if (model.damage) {
    whole =
        whole.first(model.ranges.empty() ? 0
                                         : model.ranges.back().first_byte +
                                               model.ranges.back().byte_count);
  }
  const auto fits = [&](FaultSet some) {
    return Agree(FaultyLookup(some, request, whole, mismatch.offset),
                 mismatch.got);
  };
  const FaultSet habits = faults & kHabits;
  // That has a name already, as a symptom.
  if (mismatch.problem == Problem::kPastEnd && fits(habits)) return nullptr;
  // A convention takes the blame only where it is the whole story.
  const bool by_convention = fits(habits);
  if (by_convention) faults = habits;
  if (!fits(faults)) return nullptr;
  const FaultSet suspects = (by_convention ? habits : faults & ~habits) &
                            ~DeclaredFaults(conventions) & ~kLastLinePastEnd;
  const KnownFault* any = nullptr;
  for (const KnownFault& known : KnownFaults()) {
    if ((suspects & known.fault) == 0) continue;
    if (!fits(faults & ~known.fault)) return &known;
    if (any == nullptr && fits(habits | known.fault)) any = &known;
  }
  return any;
}

}  // namespace plumbline::targets::linetable
