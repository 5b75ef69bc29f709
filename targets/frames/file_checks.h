// Checks of the readers of snapshot files and core files.
#ifndef PLUMBLINE_TARGETS_FRAMES_FILE_CHECKS_H_
#define PLUMBLINE_TARGETS_FRAMES_FILE_CHECKS_H_

#include <cstdint>
#include <span>
#include <string>

#include "oracles/frames/core_file.h"
#include "targets/frames/laws.h"

namespace plumbline::targets::frames {

/// Any bytes are refused with a reason, or replay as the format says and give
/// a well-formed sample.
Problem CheckSnapshotBytes(std::span<const uint8_t> file,
                           const Implementation& implementation);
std::string ShowSnapshotBytes(std::span<const uint8_t> file);

/// The reader finds the mappings and the bytes that the core was made from.
Problem CheckCore(const model::CoreFile& core);

/// Any bytes are refused with a reason, or give the same memory whether it is
/// read at once or byte by byte.
Problem CheckCoreBytes(std::span<const uint8_t> file);
std::string ShowCoreBytes(std::span<const uint8_t> file);

}  // namespace plumbline::targets::frames

#endif  // PLUMBLINE_TARGETS_FRAMES_FILE_CHECKS_H_
