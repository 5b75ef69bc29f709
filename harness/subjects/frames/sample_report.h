// What `plumbline stacks` prints.
#ifndef HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_
#define HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_

#include "plumbline/frames.h"

namespace plumbline::harness {

// Frames can share one long name, so these hold little of what they print.
void PrintSampleText(const frames::Runtime& runtime,
                     const frames::Sample& sample);
void PrintSampleJson(const frames::Runtime& runtime,
                     const frames::Sample& sample);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_
