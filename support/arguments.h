// A command's options, as data. Only cli/main.cc includes CLI11, which parses
// them and is slow to compile.
#ifndef SUPPORT_ARGUMENTS_H_
#define SUPPORT_ARGUMENTS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace plumbline {

/// One option or positional argument. A name with no dash is positional.
struct Argument {
  std::string name;        ///< "--json", "-o,--output" or "FILE".
  std::string value_name;  ///< Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> take;  ///< Called once per value.
  bool many = false;
  bool required = false;

  /// Set if its values name files, which lets one check protect them all.
  std::string file_format;
  bool written = false;

  Argument& Require() {
    required = true;
    return *this;
  }
  void Reads(const char* format) { file_format = format; }
  void Writes(const char* format) {
    file_format = format;
    written = true;
  }
};

/// An option's value: decimal, or hex after 0x. Throws InputError.
int64_t ParseInteger(const std::string& option, const std::string& text,
                     int64_t least, int64_t most);

/// "2%" or "0.02", below 100%. Throws InputError.
double ParseShare(const std::string& option, const std::string& text);

class Arguments {
 public:
  Argument& Add(Argument argument) {
    return all_.emplace_back(std::move(argument));
  }
  void Flag(const std::string& name, bool& value, const std::string& help);
  Argument& Text(const std::string& name, const std::string& value_name,
                 std::string& value, const std::string& help);
  /// An option that may be repeated, or the remaining positional arguments.
  Argument& List(const std::string& name, const std::string& value_name,
                 std::vector<std::string>& values, const std::string& help);
  Argument& Number(const std::string& name, std::optional<int64_t>& value,
                   int64_t least, int64_t most, const std::string& help);
  /// 60, 90s, 20m or 8h.
  Argument& Duration(const std::string& name, double& seconds,
                     const std::string& help);

  /// 65536, 500M or 2G, up to `most_gibibytes`.
  Argument& Size(const std::string& name, uint64_t& bytes, int most_gibibytes,
                 const std::string& help);

  [[nodiscard]] const std::vector<Argument>& all() const { return all_; }

 private:
  std::vector<Argument> all_;
};

}  // namespace plumbline

#endif  // SUPPORT_ARGUMENTS_H_
