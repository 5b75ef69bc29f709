// Checks of the readers of snapshot files and core files.
#ifndef TARGETS_FRAMES_FILE_CHECKS_H_
#define TARGETS_FRAMES_FILE_CHECKS_H_

#include <cstdint>
#include <span>

#include "oracles/frames/core_file.h"
#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Any bytes are refused with a reason, or replay as the format says and give
/// a well-formed sample.
Verdict CheckSnapshotBytes(std::span<const uint8_t> file,
                           const Implementation& implementation);

/// The reader finds the mappings and the bytes that the core was made from.
Verdict CheckCore(const model::CoreFile& core);

/// Any bytes are refused with a reason, or give the same memory whether it is
/// read at once or byte by byte.
Verdict CheckCoreBytes(std::span<const uint8_t> file);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_FILE_CHECKS_H_
