#ifndef SUPPORT_ERROR_H_
#define SUPPORT_ERROR_H_

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline {

/// The job could not run: bad usage, unreadable input, a missing program. The
/// message names the cause and the place; the command prints it and exits 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// This machine lacks something optional, such as a tool or a permission.
class Unavailable : public InputError {
 public:
  using InputError::InputError;
};

/// "there is no subject 'x'; choose from: a, b".
[[noreturn]] void FailUnknown(std::string_view what, std::string_view name,
                              const std::vector<std::string>& known);

}  // namespace plumbline

#endif  // SUPPORT_ERROR_H_
