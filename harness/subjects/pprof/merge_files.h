// Merges profiles by path, on several cores.
#ifndef HARNESS_SUBJECTS_PPROF_MERGE_FILES_H_
#define HARNESS_SUBJECTS_PPROF_MERGE_FILES_H_

#include <string>
#include <vector>

#include "plumbline/pprof.h"

namespace plumbline::harness {

/// Holds a few small inputs at a time, or one large one. Throws InputError for
/// the first of `paths` that has a fault.
pprof::Profile MergeProfileFiles(const std::vector<std::string>& paths,
                                 const pprof::Limits& limits);

}  // namespace plumbline::harness

#endif  // HARNESS_SUBJECTS_PPROF_MERGE_FILES_H_
