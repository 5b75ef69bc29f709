// The stack trace in a crash report: a sanitizer's, Rust's, Go's or Python's.
#ifndef TARGETS_FUZZING_CRASH_STACK_H_
#define TARGETS_FUZZING_CRASH_STACK_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::targets {

struct CrashFrame {
  std::string function;  ///< With no symbolizer, an offset such as "+0x1f".
  bool library = false;  ///< Of a sanitizer, an engine or a language's runtime.
  std::string line;      ///< "file.cc:12", if a sanitizer gives it.
};

/// The report's first stack, innermost frame first.
std::vector<CrashFrame> ReadCrashStack(std::span<const std::string_view> lines);

/// "dir/file.cc:12:5" becomes "file.cc:12".
std::string FileAndLine(std::string_view place);

/// A symbol without its result, parameters, template arguments and suffixes.
std::string PlainFunctionName(std::string_view symbol);

/// The innermost few functions of the code under test, however deep it
/// recursed.
std::vector<std::string> PlaceOfCrash(const std::vector<CrashFrame>& stack);

/// The functions that call each other, wherever the stack ran out.
std::vector<std::string> PlaceOfRecursion(const std::vector<CrashFrame>& stack);

}  // namespace plumbline::targets

#endif  // TARGETS_FUZZING_CRASH_STACK_H_
