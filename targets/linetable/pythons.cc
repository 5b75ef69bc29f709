#include "targets/linetable/pythons.h"

#include "oracles/linetable/model.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::targets::linetable {

bool SameFormat(int a, int b) {
  namespace model = oracle::linetable;
  return model::HasWordcode(a) == model::HasWordcode(b) &&
         model::HasLnotab(a) == model::HasLnotab(b) &&
         model::HasLocations(a) == model::HasLocations(b);
}

bool IsKnownPython(int python) {
  return python == 207 || (python >= 300 && python <= kPythons.back());
}

void RequireKnownPython(int python) {
  if (IsKnownPython(python)) return;
  throw InputError(Format("Python {} is not supported: use 2.7, or 3.0 to {}",
                          PythonName(python), PythonName(kPythons.back())));
}

}  // namespace plumbline::targets::linetable
