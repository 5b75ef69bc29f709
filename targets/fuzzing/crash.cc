#include "targets/fuzzing/crash.h"

#include <algorithm>

#include "support/files.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/engine/finding.h"
#include "targets/fuzzing/hang_sampler.h"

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

// "file.cc:12:5", "(module+0x1f)" or "<unknown>".
bool IsPlace(std::string_view text) {
  return text.find_last_of("0123456789)>") == text.size() - 1;
}

// A message without the values and types in it.
std::string Wording(std::string_view message) {
  std::vector<std::string> words;
  for (const std::string_view word : Split(Before(message, ":'\"`[("), " ")) {
    if (word.find_first_of("0123456789") == std::string_view::npos)
      words.emplace_back(word);
  }
  return Excerpt(Join(words, " "), 80);
}

// What the start of a report says.
struct Headline {
  std::string what;
  Crash::Kind kind = Crash::kOther;
  std::string line;      // "file.cc:12", if it gives one.
  std::string function;  // For when no stack follows.
};

Headline SanitizerHeadline(std::string_view what, Lines lines) {
  if (Contains(lines[0], "LeakSan")) return {"leak", Crash::kSanitizer};
  std::string access;
  for (const std::string_view line : lines) {
    if (line.starts_with("WRITE of size")) access = " write";
    if (!line.starts_with("SUMMARY: ")) continue;
    // It says "double-free" where the first line says "attempting".
    what = After(line, "Sanitizer: ");
    break;
  }
  const std::string kind(Before(what, " :"));
  // An abort is the program's own doing, whoever prints its stack.
  return {kind + access, kind == "ABRT" ? Crash::kOther : Crash::kSanitizer};
}

// "panicked at FILE:1:2:" and then the message, or before Rust 1.73,
// "panicked at 'MESSAGE', FILE:1:2".
Headline RustHeadline(std::string_view rest, Lines lines) {
  std::string_view message = lines.size() > 1 ? lines[1] : "";
  if (rest.starts_with('\'')) {
    message = rest.substr(1);
    // The message may have several lines, as that of assert_eq! does.
    const auto last = std::ranges::find_if(lines, [](std::string_view line) {
      return Contains(line, "', ") && IsPlace(line);
    });
    rest = last == lines.end() ? "" : last->substr(last->rfind("', ") + 3);
  }
  return {"panic: " + Wording(message), Crash::kOther, FileAndLine(rest)};
}

// "program: file.c:3: FUNCTION: Assertion `n' failed."
Headline AssertionHeadline(std::string_view line) {
  const std::string_view start = line.substr(0, line.find(": Assertion "));
  const size_t at = start.rfind(": ");
  return {.what = "assertion " + Excerpt(After(line, "Assertion "), 80),
          .function = at == std::string_view::npos
                          ? ""
                          : PlainFunctionName(start.substr(at + 2))};
}

std::optional<Headline> HeadlineAt(Lines lines) {
  const std::string_view line = lines[0];
  if (line.starts_with("panic: ") ||
      line.starts_with("fatal error: "))  // Go's.
    return Headline{Excerpt(Trim(Before(line, "[0123456789")), 120)};
  if (const auto rest = After(line, "panicked at "); !rest.empty())
    return RustHeadline(rest, lines);
  if (line.starts_with("Traceback (most recent call last)")) {
    for (const std::string_view last : lines.subspan(1)) {
      if (!last.starts_with(' ')) return Headline{Excerpt(Before(last, ":"))};
    }
  }
  constexpr std::string_view kUndefined = ": runtime error: ";
  if (const auto what = After(line, kUndefined);
      !what.empty() && IsPlace(line.substr(0, line.find(kUndefined)))) {
    return Headline{Wording(what), Crash::kSanitizer, FileAndLine(line)};
  }
  if (Contains(After(line, "Assertion "), "failed"))
    return AssertionHeadline(line);
  if (line.starts_with("terminate called")) return Headline{Excerpt(line, 120)};
  if (const auto what = After(line, "ERROR: libFuzzer: "); !what.empty())
    return Headline{std::string(what)};
  for (const std::string_view level : {"ERROR: ", "WARNING: "}) {
    const auto what = After(After(line, level), "Sanitizer: ");
    if (!what.empty()) return SanitizerHeadline(what, lines);
  }
  return std::nullopt;
}

Crash Placed(const Headline& headline, const std::vector<CrashFrame>& stack) {
  const bool recursion = headline.what.ends_with("stack-overflow") ||
                         headline.what.ends_with("stack overflow") ||
                         headline.what == "RecursionError";
  std::vector<std::string> place =
      recursion ? PlaceOfRecursion(stack) : PlaceOfCrash(stack);
  if (place.empty() && !headline.function.empty()) place = {headline.function};
  Crash crash{headline.what, "", headline.kind};
  const auto own = std::ranges::find(stack, false, &CrashFrame::library);
  const bool has_one_line =
      own != stack.end() && !recursion && headline.kind != Crash::kHang;
  const std::string line =
      headline.line.empty() && has_one_line ? own->line : headline.line;
  if (Contains(line, ":")) crash.cause += " at " + line;
  if (!place.empty())
    crash.cause += " in " + Join(place, recursion ? " and " : " from ");
  crash.id = Format("crash.{}@{}", AsId(headline.what),
                    AsId(place.empty() ? headline.line : Join(place, "/")));
  crash.signature = crash.cause;
  if (recursion) return crash;
  for (const CrashFrame& frame : stack) crash.signature += " " + frame.function;
  return crash;
}

// All but the report, if one starts on the first of these lines.
std::optional<Crash> CrashAt(Lines lines) {
  const auto unplaced = [](std::string_view cause, Crash::Kind kind) {
    return Crash{std::string(cause), "", kind, "", std::string(cause)};
  };
  const std::string_view line = lines[0];
  if (line.starts_with(kFindingMarker))
    return unplaced(After(line, kFindingMarker), Crash::kCheck);
  if (Contains(line, "ERROR: libFuzzer: timeout"))
    return unplaced("hang", Crash::kHang);
  if (Contains(line, "ERROR: libFuzzer: out-of-memory"))
    return unplaced("out of memory", Crash::kOther);
  const std::optional<Headline> headline = HeadlineAt(lines);
  if (!headline) return std::nullopt;
  return Placed(*headline, ReadCrashStack(lines));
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
    report += Excerpt(ReplaceAll(line, "\t", "    "), 200) + "\n";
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
    crash->report = crash->kind == Crash::kCheck
                        ? DetailOfFinding(FirstFew(lines.subspan(1)))
                        : Report(FirstFew(lines));
    return crash;
  }
  return std::nullopt;
}

Crash ReadHang(std::string_view errors) {
  constexpr ptrdiff_t kSamplersFrames = 2;
  std::optional<std::vector<CrashFrame>> shared;
  while (!(errors = After(errors, kHangMarker)).empty()) {
    std::vector<CrashFrame> stack =
        ReadCrashStack(SplitLines(errors.substr(0, errors.find(kHangMarker))));
    if (std::ssize(stack) <= kSamplersFrames) continue;
    if (!shared) shared.emplace(stack.begin() + kSamplersFrames, stack.end());
    const auto ends = std::mismatch(
        shared->rbegin(), shared->rend(), stack.rbegin(), stack.rend(),
        [](const CrashFrame& a, const CrashFrame& b) {
          return a.function == b.function;
        });
    // One that shares no frame was cut.
    if (ends.first != shared->rbegin())
      shared->erase(shared->begin(), ends.first.base());
  }
  Crash crash = shared ? Placed({"hang", Crash::kHang}, *shared)
                       : Crash{"hang", "", Crash::kHang};
  crash.report = "it does not end\n";
  return crash;
}

std::string AsId(std::string_view text) {
  const std::vector<std::string_view> words = Split(text, " \t#:`'\"");
  return Printable(Join(words, "_"));
}

std::string LastLines(std::string_view errors) {
  const std::vector<std::string_view> lines = SplitLines(errors);
  return Report(Lines(lines).last(std::min(lines.size(), kReportLines)));
}

}  // namespace plumbline::targets
