// The Pythons whose line tables we know.
#ifndef TARGETS_LINETABLE_PYTHONS_H_
#define TARGETS_LINETABLE_PYTHONS_H_

#include <array>

#include "support/python_version.h"

namespace plumbline::targets::linetable {

/// The versions that have shipped vectors.
inline constexpr std::array<int, 11> kPythons = {207, 306, 307, 308, 309, 310,
                                                 311, 312, 313, 314, 315};

/// The first version that writes its tables as this one does.
int FirstOfFormat(int python);

bool IsKnownPython(int python);
/// Throws InputError if it is not.
void RequireKnownPython(int python);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_PYTHONS_H_
