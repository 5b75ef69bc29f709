// The options that say where a binary and its debug files are.
#ifndef HARNESS_SYMBOLIZE_BINARY_OPTIONS_H_
#define HARNESS_SYMBOLIZE_BINARY_OPTIONS_H_

#include <string>
#include <vector>

#include "support/arguments.h"

namespace plumbline::harness {

struct BinaryOptions {
  std::string path;
  std::vector<std::string> debug_folders;
  bool debuginfod = false;
};

/// Declares --debug-dir and --debuginfod.
void DeclareDebugSearch(Arguments& arguments, BinaryOptions& options);
/// Declares those and --binary.
void DeclareBinary(Arguments& arguments, BinaryOptions& options,
                   const std::string& help);

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_BINARY_OPTIONS_H_
