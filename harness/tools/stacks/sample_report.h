// What `plumbline stacks` prints.
#ifndef HARNESS_TOOLS_STACKS_SAMPLE_REPORT_H_
#define HARNESS_TOOLS_STACKS_SAMPLE_REPORT_H_

#include "harness/tools/stacks/details.h"
#include "plumbline/frames_snapshot.h"

namespace plumbline::harness {

/// Replays the snapshot. Returns whether nothing is missing and all is merged.
bool PrintSample(const frames::Snapshot& snapshot, const Details& details,
                 bool as_json);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_SAMPLE_REPORT_H_
