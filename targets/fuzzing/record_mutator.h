// Structure-aware mutation for inputs made of a header and fixed-size records.
// A record is a table's entry, or a step in building a stack.
#ifndef TARGETS_FUZZING_RECORD_MUTATOR_H_
#define TARGETS_FUZZING_RECORD_MUTATOR_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "targets/engine/subject.h"

namespace plumbline::targets {

/// Inserts, drops, copies, swaps or edits whole records among the first `size`
/// bytes of `buffer`, and returns the new size. A partial record is dropped.
size_t MutateRecords(RecordLayout layout, std::span<uint8_t> buffer,
                     size_t size, uint64_t seed);

/// For LLVMFuzzerCustomMutator: half MutateRecords, half libFuzzer's own.
size_t MutateForLibFuzzer(RecordLayout layout, std::span<uint8_t> buffer,
                          size_t size, uint64_t seed);

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_RECORD_MUTATOR_H_
