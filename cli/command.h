// What a command's file needs. It adds its command as a
// Registered<CommandSpec>.
#ifndef CLI_COMMAND_H_
#define CLI_COMMAND_H_

#include <functional>
#include <memory>
#include <string>

#include "support/arguments.h"
#include "support/registry.h"
#include "support/tally.h"

namespace plumbline::cli {

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Arguments& arguments) = 0;
  /// Returns the exit status. An InputError is printed, and gives kCouldNotRun.
  virtual int Run() = 0;

  /// The whole command line. It is set before Declare.
  std::vector<std::string> words;

 protected:
  /// The value of an option that decides which others there are.
  [[nodiscard]] std::optional<std::string> Peek(
      const std::string& option) const {
    for (size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
      if (words[i] == option && i + 1 < words.size()) return words[i + 1];
      if (words[i].starts_with(option + "="))
        return words[i].substr(option.size() + 1);
    }
    return std::nullopt;
  }
};

struct CommandSpec {
  std::string name;
  std::string summary;
  std::string example;  ///< One or more lines, for --help.
  std::function<std::unique_ptr<Command>()> make;
};

template <typename T>
std::unique_ptr<Command> Make() {
  return std::make_unique<T>();
}

}  // namespace plumbline::cli

#endif  // CLI_COMMAND_H_
