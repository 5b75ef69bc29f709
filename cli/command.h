// What a command's file needs. It adds its command as a Registered<Command>.
#ifndef CLI_COMMAND_H_
#define CLI_COMMAND_H_

#include <string>
#include <vector>

#include "support/arguments.h"
#include "support/registry.h"
#include "support/tally.h"

namespace plumbline::cli {

/// A command declares its options, and then calls Parse.
struct CommandLine : Arguments {
  /// Does not return if the user asked for help.
  void Parse() const;

  /// The value of an option that decides which others there are.
  [[nodiscard]] std::optional<std::string> Peek(
      const std::string& option) const;

  std::vector<std::string> words;  ///< The program's name, and all after it.
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;  ///< One or more lines, for --help.
  /// Returns the exit status. An InputError is printed, and gives kCouldNotRun.
  int (*run)(CommandLine& arguments);
};

struct GivenArgument {
  Argument argument;
  std::string value;
};

/// Throws InputError if an output cannot be written, or would replace a file of
/// another format that the command uses, under whatever name. If an output is
/// standard output, the command's own text then goes to standard error.
void GuardFiles(const std::vector<GivenArgument>& given);

}  // namespace plumbline::cli

#endif  // CLI_COMMAND_H_
