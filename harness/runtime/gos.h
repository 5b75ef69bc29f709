// Finds Go toolchains.
#ifndef HARNESS_RUNTIME_GOS_H_
#define HARNESS_RUNTIME_GOS_H_

#include <string>
#include <vector>

namespace plumbline::harness {

struct Go {
  std::string path;     ///< The go command.
  std::string release;  ///< "1.26.3"
  int minor = 0;        ///< 26
};

/// One toolchain per minor version, oldest first: from PATH, then from
/// /usr/local/go and ~/sdk, then from those that ci/matrix installed.
std::vector<Go> FindGos();

}  // namespace plumbline::harness

#endif  // HARNESS_RUNTIME_GOS_H_
