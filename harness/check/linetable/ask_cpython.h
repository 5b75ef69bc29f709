// Runs oracles/linetable/ask_cpython.py under a real interpreter.
#ifndef HARNESS_CHECK_LINETABLE_ASK_CPYTHON_H_
#define HARNESS_CHECK_LINETABLE_ASK_CPYTHON_H_

#include <functional>
#include <optional>
#include <string>

#include "harness/runtime/runtimes.h"
#include "support/error.h"
#include "targets/linetable/recorded.h"

namespace plumbline::harness {

/// Runs the script with these arguments, and hands over each line that it
/// prints. Throws Unavailable if it cannot be asked, as without ctypes.
void AskCPython(const Python& python, const std::vector<std::string>& words,
                std::string_view input,
                const std::function<void(const JsonView&)>& take);

using RecordSink = std::function<void(const targets::linetable::Recorded&)>;

struct Swept {
  size_t files = 0;
  size_t read = 0;
  size_t not_compiled = 0;  ///< Test data that is not Python of that version.
};

/// Every code object of the standard library, or of as many of its files as
/// `seconds` allow, in a fixed shuffled order.
Swept SweepStandardLibrary(const Python& python, std::optional<double> seconds,
                           const RecordSink& take);

}  // namespace plumbline::harness

#endif  // HARNESS_CHECK_LINETABLE_ASK_CPYTHON_H_
