#include "targets/engine/crash.h"

#include <algorithm>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/engine/finding.h"

namespace plumbline::targets {
namespace {

using Lines = std::span<const std::string_view>;

constexpr size_t kReportLines = 10;

std::string_view After(std::string_view line, std::string_view mark) {
  return Contains(line, mark) ? line.substr(line.find(mark) + mark.size()) : "";
}

std::string_view Before(std::string_view text, std::string_view any_of) {
  return text.substr(0, text.find_first_of(any_of));
}

bool IsRuntimeFrame(std::string_view function) {
  for (const std::string_view prefix :
       {"__", "std::", "fuzzer::", "operator", "mem", "str", "malloc", "free",
        "abort", "raise", "pthread_kill", "gsignal", "core::", "rust_"}) {
    if (function.starts_with(prefix) && !function.starts_with("stream"))
      return true;
  }
  return false;
}

// The first function of a stack trace that is not the sanitizer's or a
// library's.
std::string TopFrame(Lines lines) {
  std::string addresses;
  for (const std::string_view line : lines) {
    if (!Trim(line).starts_with('#')) {
      if (addresses.empty()) continue;
      break;
    }
    std::string function(Before(
        ReplaceAll(After(line, " in "), "(anonymous namespace)::", ""), "(< "));
    if (!function.empty() && !IsRuntimeFrame(function)) return function;
    if (addresses.size() < 20)
      addresses.append("+").append(Before(After(line, "+0x"), ")"));
  }
  return addresses;
}

// "dir/file.cc:12:5" becomes "file.cc:12".
std::string FileAndLine(std::string_view place) {
  const std::vector<std::string_view> parts = Split(place, ":");
  if (parts.size() < 2) return std::string(place);
  return Format("{}:{}", BaseName(std::string(parts[0])), parts[1]);
}

// "file.cc:12:5", "(module+0x1f)" or "<unknown>".
bool IsPlace(std::string_view text) {
  return text.find_last_of("0123456789)>") == text.size() - 1;
}

// The cause and the witness, if a report starts on the first of these lines.
std::optional<Crash> CrashAt(Lines lines) {
  const std::string_view line = lines[0];
  if (line.starts_with(kFindingMarker))
    return Crash{std::string(After(line, kFindingMarker)), "", Crash::kCheck};
  if (line.starts_with("panic: "))  // Go's.
    return Crash{Excerpt(Trim(Before(line, "[0123456789")), 120)};
  if (const auto place = After(line, "panicked at "); !place.empty())
    return Crash{"panic at " + FileAndLine(place)};
  constexpr std::string_view kUndefined = ": runtime error: ";
  if (const auto what = After(line, kUndefined);
      !what.empty() && IsPlace(line.substr(0, line.find(kUndefined)))) {
    return Crash{Format("{} at {}", Trim(Before(what, ":0123456789-")),
                        FileAndLine(line)),
                 "", Crash::kSanitizer};
  }
  if (const auto what = After(line, "Assertion "); Contains(what, "failed"))
    return Crash{"assertion " + Excerpt(what, 80)};
  if (line.starts_with("terminate called")) return Crash{Excerpt(line, 120)};
  if (const auto what = After(line, "ERROR: libFuzzer: "); !what.empty()) {
    if (what.starts_with("timeout")) return Crash{kHangCause};
    if (what.starts_with("out-of-memory")) return Crash{"out of memory"};
    return Crash{Format("{} in {}", what, TopFrame(lines))};
  }
  for (const std::string_view level : {"ERROR: ", "WARNING: "}) {
    const auto what = Before(After(After(line, level), "Sanitizer: "), " ");
    if (what.empty()) continue;
    // An abort is the program's own doing, whoever prints its stack.
    return Crash{Format("{} in {}", Contains(line, "LeakSan") ? "leak" : what,
                        TopFrame(lines)),
                 "", what == "ABRT" ? Crash::kOther : Crash::kSanitizer};
  }
  return std::nullopt;
}

// Whole lines, as the last is a command.
std::string DetailOfFinding(Lines lines) {
  std::string detail;
  for (const std::string_view line : lines) {
    if (!line.starts_with("  ")) break;
    detail += Printable(line.substr(2)) + "\n";
  }
  return detail;
}

std::string Report(Lines lines) {
  std::string report;
  for (const std::string_view line : lines) {
    if (!report.empty() && (Contains(line, "ERROR: libFuzzer: deadly") ||
                            line.starts_with("SUMMARY: ")))
      break;
    report += Excerpt(line, 200) + "\n";
  }
  return report;
}

Lines FirstFew(Lines lines) {
  return lines.first(std::min(lines.size(), kReportLines));
}

}  // namespace

std::optional<Crash> ReadCrash(std::string_view errors) {
  const std::vector<std::string_view> all = SplitLines(errors);
  for (Lines lines = all; !lines.empty(); lines = lines.subspan(1)) {
    std::optional<Crash> crash = CrashAt(lines);
    if (!crash) continue;
    crash->cause = Printable(crash->cause);
    crash->report = crash->witness == Crash::kCheck
                        ? DetailOfFinding(FirstFew(lines.subspan(1)))
                        : Report(FirstFew(lines));
    return crash;
  }
  return std::nullopt;
}

std::string LastLines(std::string_view errors) {
  const std::vector<std::string_view> lines = SplitLines(errors);
  return Report(Lines(lines).last(std::min(lines.size(), kReportLines)));
}

}  // namespace plumbline::targets
