#include "targets/linetable/python_version.h"

#include "oracles/linetable/model.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::targets::linetable {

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
