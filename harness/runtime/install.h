// Where our own files are. Paths are relative to the running program, and a
// build tree has the same layout as an installed copy.
#ifndef HARNESS_RUNTIME_INSTALL_H_
#define HARNESS_RUNTIME_INSTALL_H_

#include <string>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace plumbline::harness {

/// The running program.
inline std::string ProgramPath() { return RealPath("/proc/self/exe"); }

inline std::string InstallPrefix() {
  return DirectoryName(DirectoryName(ProgramPath()));
}

/// The folder that holds corpus/, regressions/ and the scripts of oracles/.
/// Throws InputError if it is missing.
inline std::string DataRoot() {
  std::string root = InstallPrefix() + "/share/plumbline";
  if (IsDirectory(root)) return root;
  throw InputError("cannot find " + Printable(root) +
                   ": keep bin/, libexec/ and share/ together");
}

/// The folder of the fuzzers and the replayer. It may be absent.
inline std::string FuzzerFolder() {
  return InstallPrefix() + "/libexec/plumbline";
}

}  // namespace plumbline::harness

#endif  // HARNESS_RUNTIME_INSTALL_H_
