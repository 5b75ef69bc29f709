// Calls a user's plumbline_subject_lookup_line.
#include "targets/conformance/kit.h"

#include "targets/linetable/c_function.h"
#include "targets/linetable/suite.h"

namespace plumbline::targets {

const char* const kThisKit = "PLUMBLINE KIT 3 FOR linetable";
extern const void* const kKeptSubject = &linetable::kSubject;

Solver UsersSolver(const Declared& declared) {
  return linetable::SolverOf([nul_terminated =
                                  declared.contains(linetable::kNulTerminated)](
                                 const linetable::Request& request) {
    return AskFunction(plumbline_subject_lookup_line, request, nul_terminated);
  });
}

}  // namespace plumbline::targets
