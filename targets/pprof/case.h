#ifndef TARGETS_PPROF_CASE_H_
#define TARGETS_PPROF_CASE_H_

#include <memory>

#include "targets/engine/subject.h"
#include "targets/pprof/check.h"

namespace plumbline::targets::pprof {

std::unique_ptr<Case> MakeCase(Input input);

/// docs/pprof.md describes the file.
std::unique_ptr<Case> LoadCase(const JsonView& file);

}  // namespace plumbline::targets::pprof

#endif  // TARGETS_PPROF_CASE_H_
