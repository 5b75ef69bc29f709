// What `plumbline compress` does. Each function throws InputError, and prints
// its warnings.
#ifndef HARNESS_TOOLS_COMPRESS_COMPRESS_H_
#define HARNESS_TOOLS_COMPRESS_COMPRESS_H_

#include "harness/symbolize/binary.h"
#include "harness/tools/compress/stacks_file.h"

namespace plumbline::harness {

/// `binary` may be null. Gives nothing, once it has said why, if a stack is
/// refused.
std::optional<pprof::Profile> CompressStacks(StacksFile file,
                                             const std::string& path,
                                             Binary* binary,
                                             uint64_t max_lines);

/// Symbolizes and regroups the Locations that are in `binary`.
void RepairProfile(pprof::Profile& profile, Binary& binary);

/// Its Locations and samples.
void PrintAsJson(const pprof::Profile& profile);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_COMPRESS_COMPRESS_H_
