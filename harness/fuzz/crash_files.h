// Finds the inputs to replay among the files and folders that people name.
#ifndef HARNESS_FUZZ_CRASH_FILES_H_
#define HARNESS_FUZZ_CRASH_FILES_H_

#include <string>
#include <vector>

namespace plumbline::harness {

struct CrashFiles {
  std::vector<std::string> inputs;
  std::vector<std::string> missing;  ///< A campaign's open findings, now gone.
  std::vector<std::string> skipped;  ///< Each says what, and why.
};

/// Of an engine's or a campaign's folder, takes only the crashes and hangs.
/// Throws InputError for a folder that holds none.
CrashFiles ListCrashFiles(const std::vector<std::string>& paths);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_CRASH_FILES_H_
