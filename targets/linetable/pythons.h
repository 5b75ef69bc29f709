// The Pythons whose line tables we know.
#ifndef TARGETS_LINETABLE_PYTHONS_H_
#define TARGETS_LINETABLE_PYTHONS_H_

#include <array>

#include "oracles/linetable/model.h"
#include "support/error.h"
#include "support/format.h"
#include "support/python_version.h"

namespace plumbline::targets::linetable {

/// The versions that have shipped vectors.
inline constexpr std::array<int, 11> kPythons = {207, 306, 307, 308, 309, 310,
                                                 311, 312, 313, 314, 315};

/// The first version that writes its tables as this one does.
inline int FirstOfFormat(int python) {
  namespace model = oracle::linetable;
  if (model::HasLocations(python)) return 311;
  if (!model::HasLnotab(python)) return 310;
  return model::HasWordcode(python) ? 306 : 207;
}

inline bool IsKnownPython(int python) {
  return python == 207 || (python >= 300 && python <= kPythons.back());
}

inline void RequireKnownPython(int python) {
  if (IsKnownPython(python)) return;
  throw InputError(Format("Python {} is not supported: use 2.7, or 3.0 to {}",
                          PythonName(python), PythonName(kPythons.back())));
}

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_PYTHONS_H_
