// Generates profile files from a list of steps, each one record of choices.
// Values come from small sets, so that records often meet in a merge.
#ifndef ORACLES_PPROF_GENERATOR_H_
#define ORACLES_PPROF_GENERATOR_H_

#include <cstddef>
#include <string>
#include <vector>

#include "oracles/choices.h"

namespace plumbline::oracle::pprof {

inline constexpr size_t kHeaderSize = 4;
inline constexpr size_t kStepSize = 8;
inline constexpr size_t kMaxFiles = 4;

/// One file, in any style and wrapping, and perhaps damaged.
std::string GenerateFile(Choices choices);

/// One to four valid files. Each may be a variant of the one before: the same
/// binary at another address, with other ids and strings in another order.
/// If they are `unlike`, a first step for each file picks its types, its units
/// and its main binary, and only a lenient reader may take it.
std::vector<std::string> GenerateFilesToMerge(Choices choices,
                                              bool unlike = false);

}  // namespace plumbline::oracle::pprof

#endif  // ORACLES_PPROF_GENERATOR_H_
