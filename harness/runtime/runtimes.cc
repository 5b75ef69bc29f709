#include "harness/runtime/runtimes.h"

#include <cstdlib>
#include <map>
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

// Empty if it does not start, or fails.
std::string OutputOf(const Command& command) try {
  const Completed run = Run(command, 10);
  return run.ok() ? run.output : "";
} catch (const InputError&) {
  return "";
}

// Adds the bin/ of each installation in `root`, then those of ci/matrix.
void AddInstallations(const std::string& root,
                      std::vector<std::string>& folders) {
  for (const std::string& parent : {root, RuntimeCache()}) {
    for (const std::string& prefix : ListDirectory(parent))
      folders.push_back(prefix + "/bin");
  }
}

std::optional<Go> IdentifyGo(const std::string& go) {
  // GOTOOLCHAIN keeps it from fetching the release that a go.mod asks for.
  const std::string output =
      OutputOf({{go, "version"}, {"GOROOT", "GOTOOLCHAIN=local"}});
  // "go version go1.26.3 linux/amd64"
  const std::vector<std::string_view> words = Split(output, " ");
  if (words.size() < 3 || !words[2].starts_with("go1.")) return std::nullopt;
  const std::string release(words[2].substr(2));
  return Go{go, release,
            static_cast<int>(std::strtol(&release[2], nullptr, 10))};
}

std::optional<Python> Identify(const std::string& program) {
  const std::string output = OutputOf({{program, "-E", "-S", "-c", kIdentify}});
  const std::vector<std::string_view> lines = SplitLines(output);
  if (lines.size() != 4 || lines[0] != "cpython") return std::nullopt;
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
      Inherited("PYENV_ROOT", Inherited("HOME") + "/.pyenv");
  std::vector<std::string> folders = PathDirectories();
  // Shims are slow, and lead to the versions listed below.
  std::erase(folders, pyenv + "/shims");
  AddInstallations(pyenv + "/versions", folders);
  std::vector<Python> found;
  std::set<std::string> seen;
  for (const std::string& folder : folders) {
    for (const std::string& path : ListDirectory(folder)) {
      if (!IsInterpreterName(BaseName(path)) || !IsExecutable(path) ||
          !seen.insert(RealPath(path)).second) {
        continue;
      }
      if (const auto python = Identify(path)) found.push_back(*python);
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
  if (const auto python = Identify(given)) return *python;
  throw InputError(
      Format("--python {}: it does not run as a CPython", Printable(given)));
}

}  // namespace

std::string Python::Name() const {
  return PythonName(version) + (free_threaded ? "t" : "");
}

std::string Python::Title() const {
  return "CPython " + release + (free_threaded ? "t" : "");
}

std::string RuntimeCache() {
  const std::string cache =
      Inherited("XDG_CACHE_HOME", Inherited("HOME") + "/.cache");
  return Inherited("PLUMBLINE_RUNTIMES", cache + "/plumbline/runtimes");
}

std::vector<Python> FindPythons() {
  std::map<std::pair<int, bool>, Python> by_build;
  for (const Python& python : EveryPython())
    by_build.try_emplace({python.version, python.free_threaded}, python);
  return Map(by_build, [](const auto& each) { return each.second; });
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
  const auto names = Map(FindPythons(), &Python::Name);
  throw InputError(Format(
      "--python {}: none is on PATH or under pyenv (found: {}); give its path",
      Printable(given), names.empty() ? "none" : Join(names, ", ")));
}

std::vector<Python> ChoosePythons(const std::vector<std::string>& given) {
  return given.empty() ? FindPythons() : Map(given, ResolvePython);
}

int ResolvePythonVersion(const std::string& given) {
  const std::optional<int> named = ParsePythonVersion(given);
  return named ? *named : ResolveProgram(given).version;
}

std::vector<Go> FindGos() {
  std::vector<std::string> folders = PathDirectories();
  folders.emplace_back("/usr/local/go/bin");
  AddInstallations(Inherited("HOME") + "/sdk", folders);
  std::map<int, Go> by_minor;
  for (const std::string& folder : folders) {
    if (const auto go = IdentifyGo(folder + "/go"))
      by_minor.try_emplace(go->minor, *go);
  }
  return Map(by_minor, [](const auto& each) { return each.second; });
}

Go ResolveGo(const std::string& given) {
  if (const auto go = IdentifyGo(FindProgram(given).value_or(given)))
    return *go;
  for (const Go& go : FindGos()) {
    if (given == go.release || given == Format("1.{}", go.minor)) return go;
  }
  throw InputError(
      Format("--go {}: no such Go was found; give the path of its go command",
             Printable(given)));
}

}  // namespace plumbline::harness
