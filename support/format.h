// fmt's syntax, with the heavy part of the library compiled in one file.
#ifndef SUPPORT_FORMAT_H_
#define SUPPORT_FORMAT_H_

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace plumbline {

std::string FormatList(fmt::string_view format, fmt::format_args arguments);

template <typename... T>
std::string Format(fmt::format_string<const T&...> format,
                   const T&... arguments) {
  return FormatList(format, fmt::make_format_args(arguments...));
}

/// Writes a result to standard output. Throws InputError if it cannot.
void Print(std::string_view text);

/// For when standard output carries a file.
void PrintToErrorsInstead();

/// Writes a line of progress or an error to standard error.
void PrintNote(std::string_view line);

}  // namespace plumbline

#endif  // SUPPORT_FORMAT_H_
