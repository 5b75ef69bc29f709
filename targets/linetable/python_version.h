// Python versions as text. As a number, a version is 100 * major + minor.
#ifndef TARGETS_LINETABLE_PYTHON_VERSION_H_
#define TARGETS_LINETABLE_PYTHON_VERSION_H_

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace plumbline::targets::linetable {

/// The versions that have shipped vectors.
inline constexpr std::array<int, 11> kPythons = {207, 306, 307, 308, 309, 310,
                                                 311, 312, 313, 314, 315};

/// Reads "3.12", and ignores what follows in "3.12.1", "3.13t" or "3.15.0rc1".
std::optional<int> ParsePythonVersion(std::string_view text);

/// "3.12".
std::string PythonName(int python);

/// Whether two versions write their tables the same way.
bool SameFormat(int a, int b);

/// Whether we know that version's line tables.
bool IsKnownPython(int python);
/// Throws InputError if not.
void RequireKnownPython(int python);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_PYTHON_VERSION_H_
