// A plain unwinder, which takes the faults that real ones have.
#ifndef TARGETS_UNWIND_PLANTED_BUGS_H_
#define TARGETS_UNWIND_PLANTED_BUGS_H_

#include "oracles/unwind/shadow_stack.h"
#include "targets/engine/subject.h"

namespace plumbline::targets::unwind {

namespace model = oracle::unwind;

struct Answer {
  model::Addresses addresses;
  bool whole = false;
};

std::vector<PlantedBug> PlantedBugs();

Answer UnwindByTables(model::Tables& tables, model::Sample sample,
                      const Planting& bugs = {});
Answer UnwindByFramePointers(const model::Sample& sample);

/// Nothing unless the row at `address` comes after one that was restored.
std::optional<Dwarf_Op> UnrestoredFrameAddress(model::Tables& tables,
                                               uint64_t address);

model::Sample WithoutRedZone(model::Sample sample);

}  // namespace plumbline::targets::unwind

#endif  // TARGETS_UNWIND_PLANTED_BUGS_H_
