// What `plumbline stacks` prints.
#ifndef HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_
#define HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_

#include "harness/subjects/frames/details.h"
#include "plumbline/frames_snapshot.h"

namespace plumbline::harness {

/// Replays the snapshot. Returns whether nothing is missing and all is merged.
bool PrintSample(const frames::Snapshot& snapshot, const Details& details,
                 bool as_json);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_
