// What `plumbline stacks` prints.
#ifndef HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_
#define HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_

#include <string>

#include "plumbline/frames.h"
#include "support/json.h"

namespace plumbline::harness {

std::string SampleText(const frames::Runtime& runtime,
                       const frames::Sample& sample);
Json SampleJson(const frames::Runtime& runtime, const frames::Sample& sample);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_FRAMES_SAMPLE_REPORT_H_
