// Where our own files are. Paths are relative to the running program, and a
// build tree has the same layout as an installed copy.
#ifndef HARNESS_RUNTIME_INSTALL_H_
#define HARNESS_RUNTIME_INSTALL_H_

#include <string>

namespace plumbline::harness {

/// The running program.
std::string ProgramPath();

/// The folder that holds corpus/, regressions/ and the scripts of oracles/.
/// Throws InputError if it is missing.
std::string DataRoot();

/// The folder of the fuzzers and the replayer. It may be absent.
std::string FuzzerFolder();

}  // namespace plumbline::harness

#endif  // HARNESS_RUNTIME_INSTALL_H_
