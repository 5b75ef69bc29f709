// Each kind of input as the engine's Case. A regression file's "input" has a
// "kind" that says which: heap, merge, recording, snapshot_file or core_file.
#ifndef TARGETS_FRAMES_CASES_H_
#define TARGETS_FRAMES_CASES_H_

#include <memory>

#include "targets/engine/subject.h"

namespace plumbline::targets::frames {

std::unique_ptr<Case> DecodeHeap(ByteView input);
std::unique_ptr<Case> DecodeMerge(ByteView input);
std::unique_ptr<Case> DecodeSnapshotFile(ByteView input);
std::unique_ptr<Case> DecodeGeneratedCore(ByteView input);
std::unique_ptr<Case> DecodeCoreFile(ByteView input);

std::unique_ptr<Case> LoadCase(const JsonView& file);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_CASES_H_
