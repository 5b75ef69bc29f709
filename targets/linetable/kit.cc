// Calls a user's plumbline_subject_lookup_line.
#include "targets/conformance/kit.h"

#include "support/python_version.h"
#include "targets/linetable/c_function.h"
#include "targets/linetable/suite.h"

namespace plumbline::targets {

const char* const kThisKit = "PLUMBLINE KIT 3 FOR linetable";
extern const void* const kKeptSubject = &linetable::kSubject;

static const linetable::Implementation& UsersDecoder(const Declared& declared) {
  static const linetable::Implementation decoder =
      [nul_terminated = declared.contains(linetable::kNulTerminated)](
          const linetable::Request& request) {
        return AskFunction(plumbline_subject_lookup_line, request,
                           nul_terminated);
      };
  return decoder;
}

Solver UsersSolver(const Declared& declared) {
  return linetable::SolverOf(UsersDecoder(declared));
}

bool PassesDirectly(ByteView input, const Declared& declared,
                    const std::function<bool(const std::string&)>& is_asked) {
  linetable::FuzzInput table = linetable::ReadKitInput(input);
  return !is_asked(PythonName(table.request.python)) ||
         Passes(std::move(table), UsersDecoder(declared), declared);
}

}  // namespace plumbline::targets
