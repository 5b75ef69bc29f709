// Makes symbols and stacks from choices. Any bytes give an input.
#ifndef ORACLES_INLINING_GENERATOR_H_
#define ORACLES_INLINING_GENERATOR_H_

#include "oracles/choices.h"
#include "oracles/inlining/model.h"

namespace plumbline::oracle::inlining {

inline constexpr size_t kRecordSize = 4;

/// A valid program and its samples. Each record adds a function, inlines one,
/// makes a call or takes a sample. It builds on purpose what real profiles
/// rarely hold: recursion, wrappers, marks as leaves, cut and unexpanded
/// stacks.
Input GenerateProgram(Choices choices);

/// Symbols and stacks with no rules: cycles, unknown parents, chains at the
/// depth limit, counts that overflow.
Input GenerateAnything(Choices choices);

/// Each is as large as real ones in one way: its stacks, its inline chains, its
/// names and paths, or its counts.
std::vector<Input> LargeInputs();

}  // namespace plumbline::oracle::inlining

#endif  // ORACLES_INLINING_GENERATOR_H_
