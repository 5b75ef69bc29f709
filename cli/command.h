// What a command's file needs. Only main.cc includes CLI11, which is slow to
// compile. A file adds its command as a Registered<CommandSpec>.
#ifndef CLI_COMMAND_H_
#define CLI_COMMAND_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/registry.h"

namespace plumbline::cli {

inline constexpr int kAllWell = 0;
inline constexpr int kFinding = 1;
inline constexpr int kCouldNotRun = 2;

/// One option or positional argument. A name with no dash is positional.
struct Argument {
  std::string name;        ///< "--json", "-o,--output" or "FILE".
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> take;  ///< Called once per value.
  bool many = false;
  bool required = false;

  void Require() { required = true; }
};

class Arguments {
 public:
  void Flag(const std::string& name, bool& value, const std::string& help);
  Argument& Text(const std::string& name, const std::string& value_name,
                 std::string& value, const std::string& help);
  /// An option that may be repeated, or the remaining positional arguments.
  Argument& List(const std::string& name, const std::string& value_name,
                 std::vector<std::string>& values, const std::string& help);
  /// Decimal, or hex after 0x.
  Argument& Number(const std::string& name, std::optional<int64_t>& value,
                   int64_t least, int64_t most, const std::string& help);
  /// 60, 90s, 20m or 8h.
  Argument& Duration(const std::string& name, double& seconds,
                     const std::string& help);

  [[nodiscard]] const std::vector<Argument>& all() const { return all_; }

 private:
  std::vector<Argument> all_;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void Declare(Arguments& arguments) = 0;
  /// Returns the exit status. An InputError is printed, and gives kCouldNotRun.
  virtual int Run() = 0;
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
