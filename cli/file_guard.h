// Checks the files that a command line names, before the command runs.
#ifndef CLI_FILE_GUARD_H_
#define CLI_FILE_GUARD_H_

#include <string>
#include <vector>

#include "support/arguments.h"

namespace plumbline::cli {

struct GivenArgument {
  Argument argument;
  std::string value;
};

/// Throws InputError if an output cannot be written, or would replace a file of
/// another format that the command uses, under whatever name. If an output is
/// standard output, the command's own text then goes to standard error.
void GuardFiles(const std::vector<GivenArgument>& given);

}  // namespace plumbline::cli

#endif  // CLI_FILE_GUARD_H_
