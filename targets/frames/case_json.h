// The checks' inputs as the "input" and "expected" of a regression file.
#ifndef TARGETS_FRAMES_CASE_JSON_H_
#define TARGETS_FRAMES_CASE_JSON_H_

#include "oracles/frames/core_file.h"
#include "plumbline/frames_snapshot.h"
#include "support/json.h"
#include "targets/frames/heap_check.h"
#include "targets/frames/merge_check.h"

namespace plumbline::targets::frames {

Json SnapshotToJson(const decoder::Snapshot& snapshot);
decoder::Snapshot SnapshotFromJson(const JsonView& json);

Json ToRegression(const HeapCase& input);
HeapCase HeapCaseFrom(const JsonView& file);

Json ToRegression(const MergeCase& input);
MergeCase MergeCaseFrom(const JsonView& file);

Json ToRegression(const model::CoreFile& core);
model::CoreFile CoreFrom(const JsonView& file);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_CASE_JSON_H_
