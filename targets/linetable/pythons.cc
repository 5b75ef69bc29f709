#include "targets/linetable/pythons.h"

#include "oracles/linetable/model.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::targets::linetable {

int FirstOfFormat(int python) {
  namespace model = oracle::linetable;
  if (model::HasLocations(python)) return 311;
  if (!model::HasLnotab(python)) return 310;
  return model::HasWordcode(python) ? 306 : 207;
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
