#define FMT_HEADER_ONLY
// From version 21, clang refuses fmt 10's checks of its own format strings.
// Those of other files are still checked.
#define FMT_CONSTEVAL
#include "support/format.h"

#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "support/error.h"

namespace plumbline {

namespace {
bool results_diverted = false;
}  // namespace

void PrintToErrorsInstead() { results_diverted = true; }

std::string FormatList(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

void Print(std::string_view text) {
  FILE* const out = results_diverted ? stderr : stdout;
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size() ||
      std::fflush(out) != 0) {
    throw InputError(std::string("cannot write to standard output: ") +
                     std::strerror(errno));
  }
}

void PrintNote(std::string_view line) {
  const std::string text = std::string(line) + '\n';
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace plumbline
