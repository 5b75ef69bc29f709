#ifndef HARNESS_CHECK_VECTORS_H_
#define HARNESS_CHECK_VECTORS_H_

#include "harness/check/step.h"

namespace plumbline::harness {

/// Adds `row`, for a subject whose vectors have the form of regression files.
/// It counts the items of the array `counted` in each one's "input".
void CheckStoredCases(CheckContext& context, const std::string& subject,
                      std::string_view counted, CheckRow row);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_VECTORS_H_
