// The one reader of what a failing program writes to standard error.
#ifndef TARGETS_FUZZING_CRASH_H_
#define TARGETS_FUZZING_CRASH_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::targets {

struct Crash {
  enum Kind : uint8_t { kCheck, kSanitizer, kHang, kOther };

  std::string cause;   ///< Equal for duplicates.
  std::string report;  ///< The few lines that matter, safe to print.
  Kind kind = kOther;
  /// The cause as one word with no line number, so that it outlasts an edit.
  /// Empty for a check's finding, and where the report tells no place.
  std::string id;
  /// Within one build, reports that have the same have one cause, even if they
  /// were not symbolized.
  std::string signature;
};

/// The first check's finding, sanitizer's or libFuzzer's report, failed
/// assertion, uncaught exception or panic. Nothing for other text.
std::optional<Crash> ReadCrash(std::string_view errors);

/// A hang, placed by the frames that all its sampled stacks share, if any.
Crash ReadHang(std::string_view errors);

/// Text as one word of a known-failures file.
std::string AsId(std::string_view text);

/// The last few lines, safe to print: a report for when there is no other.
std::string LastLines(std::string_view errors);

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

#endif  // TARGETS_FUZZING_CRASH_H_
