// Finds CPython interpreters and Go toolchains.
#ifndef HARNESS_RUNTIME_RUNTIMES_H_
#define HARNESS_RUNTIME_RUNTIMES_H_

#include <string>
#include <vector>

namespace plumbline::harness {

struct Python {
  std::string path;     ///< The interpreter itself, never a shim.
  int version = 0;      ///< 100 * major + minor.
  std::string release;  ///< "3.12.1"
  bool free_threaded = false;

  /// "3.12", "3.13t".
  [[nodiscard]] std::string Name() const;
  /// "CPython 3.13.1t".
  [[nodiscard]] std::string Title() const;
};

/// One interpreter per Name(), oldest first: from PATH, then from pyenv, then
/// from those that ci/matrix installed.
std::vector<Python> FindPythons();

/// What `--python` means: a version ("3.12", "3.12.1", "3.13t"), a path, or a
/// name on PATH. Throws InputError if there is no such CPython.
Python ResolvePython(const std::string& given);

/// The interpreters given, or all that are found if none is.
std::vector<Python> ChoosePythons(const std::vector<std::string>& given);

/// For a `--python` that needs no interpreter: the version named, or that of
/// the interpreter named. Throws InputError unless it is 2.7 to 3.15.
int ResolvePythonVersion(const std::string& given);

struct Go {
  std::string path;     ///< The go command.
  std::string release;  ///< "1.26.3"
  int minor = 0;        ///< 26

  [[nodiscard]] bool IsSupported() const { return minor >= 17 && minor <= 27; }
};

/// One toolchain per minor version, oldest first: from PATH, then from
/// /usr/local/go and ~/sdk, then from those that ci/matrix installed.
std::vector<Go> FindGos();

/// What `--go` means: a version ("1.26"), a path, or a name on PATH. Throws
/// InputError if there is no such toolchain.
Go ResolveGo(const std::string& given);

/// Where ci/matrix installs runtimes, as python-3.12/ and go-1.26/.
std::string RuntimeCache();

}  // namespace plumbline::harness

#endif  // HARNESS_RUNTIME_RUNTIMES_H_
