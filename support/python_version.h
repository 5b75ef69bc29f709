// Python versions as text. As a number, a version is 100 * major + minor.
#ifndef SUPPORT_PYTHON_VERSION_H_
#define SUPPORT_PYTHON_VERSION_H_

#include <optional>
#include <string>
#include <string_view>

namespace plumbline {

/// Reads "3.12", and ignores what follows in "3.12.1", "3.13t" or "3.15.0rc1".
std::optional<int> ParsePythonVersion(std::string_view text);

/// "3.12".
std::string PythonName(int python);

/// "3.13t" for "3.13.1t"; empty if `text` is no version.
std::string PythonBuildName(std::string_view text);

}  // namespace plumbline

#endif  // SUPPORT_PYTHON_VERSION_H_
