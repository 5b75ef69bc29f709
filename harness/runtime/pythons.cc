#include "harness/runtime/pythons.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <set>

#include "harness/process/subprocess.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/python_version.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

constexpr const char* kIdentify =
    "import sys\n"
    "name = getattr(sys, 'subversion', None) or [sys.implementation.name]\n"
    "print('%s\\n%d.%d.%d\\n%d\\n%s' % ((name[0].lower(),)"
    " + tuple(sys.version_info[:3])"
    " + ('t' in getattr(sys, 'abiflags', ''), sys.executable)))";

std::string Variable(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::optional<Python> Identify(const std::string& program) {
  Completed run;
  try {
    run = Run({{program, "-E", "-S", "-c", kIdentify}}, 10);
  } catch (const InputError&) {
    return std::nullopt;
  }
  const std::vector<std::string_view> lines = SplitLines(run.output);
  if (!run.ok() || lines.size() != 4 || lines[0] != "cpython") {
    return std::nullopt;
  }
  const std::optional<int> version = ParsePythonVersion(lines[1]);
  if (!version) return std::nullopt;
  return Python{lines[3].empty() ? program : std::string(lines[3]), *version,
                std::string(lines[1]), lines[2] == "1"};
}

bool IsInterpreterName(std::string_view name) {
  return name.starts_with("python") &&
         name.find_first_not_of("0123456789.t", 6) == std::string_view::npos;
}

std::vector<Python> FindEveryPython() {
  const std::string pyenv =
      Variable("PYENV_ROOT", Variable("HOME", "") + "/.pyenv");
  std::vector<std::string> folders = PathDirectories();
  // Shims are slow, and lead to the versions listed below.
  std::erase(folders, pyenv + "/shims");
  for (const std::string& root : {pyenv + "/versions", RuntimeCache()}) {
    for (const std::string& prefix : ListDirectory(root)) {
      folders.push_back(prefix + "/bin");
    }
  }
  std::vector<Python> found;
  std::set<std::string> seen;
  for (const std::string& folder : folders) {
    for (const std::string& path : ListDirectory(folder)) {
      if (!IsInterpreterName(BaseName(path)) || !IsExecutable(path) ||
          !seen.insert(RealPath(path)).second) {
        continue;
      }
      if (std::optional<Python> python = Identify(path)) {
        found.push_back(std::move(*python));
      }
    }
  }
  return found;
}

const std::vector<Python>& EveryPython() {
  static const std::vector<Python> all = FindEveryPython();
  return all;
}

Python ResolveProgram(const std::string& given) {
  if (!FindProgram(given)) {
    throw InputError(Format(
        "--python {}: neither a version such as 3.12 nor an interpreter's path",
        Excerpt(given, 200)));
  }
  std::optional<Python> python = Identify(given);
  if (!python) {
    throw InputError(
        Format("--python {}: it does not run as a CPython", Printable(given)));
  }
  return std::move(*python);
}

}  // namespace

std::string Python::Name() const {
  return PythonName(version) + (free_threaded ? "t" : "");
}

std::string RuntimeCache() {
  const std::string cache =
      Variable("XDG_CACHE_HOME", Variable("HOME", "") + "/.cache");
  return Variable("PLUMBLINE_RUNTIMES", cache + "/plumbline/runtimes");
}

std::vector<Python> FindPythons() {
  std::vector<Python> chosen;
  std::set<std::string> names;
  for (const Python& python : EveryPython()) {
    if (names.insert(python.Name()).second) chosen.push_back(python);
  }
  std::sort(chosen.begin(), chosen.end(), [](const Python& a, const Python& b) {
    return std::pair(a.version, a.free_threaded) <
           std::pair(b.version, b.free_threaded);
  });
  return chosen;
}

Python ResolvePython(const std::string& given) {
  const std::optional<int> version = ParsePythonVersion(given);
  if (!version) return ResolveProgram(given);
  const Python* best = nullptr;
  for (const Python& python : EveryPython()) {
    if (python.version != *version ||
        python.free_threaded != given.ends_with('t')) {
      continue;
    }
    if (python.release == given) return python;
    if (best == nullptr) best = &python;
  }
  if (best != nullptr) return *best;
  std::vector<std::string> names;
  for (const Python& python : FindPythons()) names.push_back(python.Name());
  throw InputError(Format(
      "--python {}: none is on PATH or under pyenv (found: {}); give its path",
      Printable(given), names.empty() ? "none" : Join(names, ", ")));
}

std::vector<Python> ChoosePythons(const std::vector<std::string>& given) {
  if (given.empty()) return FindPythons();
  std::vector<Python> chosen;
  chosen.reserve(given.size());
  for (const std::string& name : given) chosen.push_back(ResolvePython(name));
  return chosen;
}

int ResolvePythonVersion(const std::string& given) {
  const std::optional<int> named = ParsePythonVersion(given);
  return named ? *named : ResolveProgram(given).version;
}

}  // namespace plumbline::harness
