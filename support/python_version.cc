#include "support/python_version.h"

#include <algorithm>

#include "support/format.h"
#include "support/text.h"

namespace plumbline {

std::optional<int> ParsePythonVersion(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  if (text.size() < 3 || text[1] != '.') return std::nullopt;
  const size_t end =
      std::min(text.find_first_not_of("0123456789", 2), text.size());
  const auto major = ParseNumber<uint8_t>(text.substr(0, 1));
  const auto minor = ParseNumber<uint8_t>(text.substr(2, end - 2));
  if (!major || !minor || *minor > 99 ||
      text.find_first_not_of("0123456789.abrct+", end) != std::string::npos) {
    return std::nullopt;
  }
  return 100 * *major + *minor;
}

std::string PythonName(int python) {
  return Format("{}.{}", python / 100, python % 100);
}

std::string PythonBuildName(std::string_view text) {
  const std::optional<int> version = ParsePythonVersion(text);
  return version ? PythonName(*version) + (text.ends_with('t') ? "t" : "") : "";
}

}  // namespace plumbline
