#ifndef SUPPORT_ERROR_H_
#define SUPPORT_ERROR_H_

#include <stdexcept>

namespace plumbline {

/// The job could not run: bad usage, unreadable input, a missing program. The
/// message names the cause and the place; the command prints it and exits 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace plumbline

#endif  // SUPPORT_ERROR_H_
