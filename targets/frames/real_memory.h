// The shipped recordings of real interpreters. docs/formats.md has the format.
#ifndef TARGETS_FRAMES_REAL_MEMORY_H_
#define TARGETS_FRAMES_REAL_MEMORY_H_

#include "support/json.h"
#include "targets/frames/checks.h"

namespace plumbline::targets::frames {

/// All but its runtime and its pages.
Json TruthToJson(const RealMemory& memory);
RealMemory TruthFromJson(const JsonView& json);

/// One build's file, before it is gzipped.
Bytes PackRecordings(const std::vector<RealMemory>& all);

/// `root` holds corpus/. Throws InputError.
std::vector<RealMemory> ShippedRecordings(const std::string& root,
                                          const std::string& build);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_REAL_MEMORY_H_
