#include "harness/fuzz/triage.h"

#include <algorithm>

#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/sanitized.h"

namespace plumbline::harness {
namespace {

constexpr auto kNowhere = std::string_view::npos;
// A regression file may hold a whole profile.
constexpr double kRegressionSeconds = 120;
constexpr double kMinimiseSeconds = 5;
constexpr size_t kReportLines = 10;

std::string_view After(std::string_view line, std::string_view mark) {
  const size_t at = line.find(mark);
  return at == kNowhere ? "" : line.substr(at + mark.size());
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
std::string TopFrame(std::span<const std::string_view> lines) {
  std::string addresses;
  for (const std::string_view line : lines) {
    if (!Trim(line).starts_with('#')) {
      if (addresses.empty()) continue;
      break;
    }
    std::string function(After(line, " in "));
    constexpr std::string_view kAnonymous = "(anonymous namespace)::";
    for (size_t at = 0; (at = function.find(kAnonymous)) != kNowhere;)
      function.erase(at, kAnonymous.size());
    function = function.substr(0, function.find_first_of("(< "));
    if (!function.empty() && !IsRuntimeFrame(function)) return function;
    const std::string_view offset = After(line, "+0x");
    if (addresses.size() < 20)
      addresses.append("+").append(offset.substr(0, offset.find(')')));
  }
  return addresses;
}

// "dir/file.cc:12:5" becomes "file.cc:12".
std::string FileAndLine(std::string_view place) {
  const std::vector<std::string_view> parts = Split(place, ":");
  if (parts.size() < 2) return std::string(place);
  return Format("{}:{}", BaseName(std::string(parts[0])), parts[1]);
}

std::string CauseAt(std::span<const std::string_view> lines) {
  const std::string_view line = lines[0];
  if (line.starts_with(targets::kFindingMarker)) {
    return std::string(After(line, targets::kFindingMarker));
  }
  if (const auto what = After(line, ": runtime error: "); !what.empty()) {
    return Format("{} at {}",
                  Trim(what.substr(0, what.find_first_of(":0123456789-"))),
                  FileAndLine(line));
  }
  if (const auto place = After(line, "panicked at "); !place.empty()) {
    return "panic at " + FileAndLine(place);
  }
  if (const auto what = After(line, "Assertion "); !what.empty()) {
    return "assertion " + Excerpt(what, 80);
  }
  if (line.starts_with("terminate called")) return Excerpt(line, 120);
  const std::string_view error = After(line, "ERROR: ");
  if (error.starts_with("libFuzzer: timeout")) return kHangCause;
  if (error.starts_with("libFuzzer: out-of-memory")) return "out of memory";
  if (error.starts_with("libFuzzer: ")) {
    return Format("{} in {}", After(error, ": "), TopFrame(lines));
  }
  if (const auto what = After(error, "Sanitizer: "); !what.empty()) {
    return Format(
        "{} in {}",
        error.starts_with("Leak") ? "leak" : what.substr(0, what.find(' ')),
        TopFrame(lines));
  }
  return "";
}

std::string ReportFrom(std::span<const std::string_view> lines) {
  std::string report;
  const bool from_check =
      !lines.empty() && lines[0].starts_with(targets::kFindingMarker);
  for (const std::string_view line :
       lines.subspan(from_check ? 1 : 0)
           .first(
               std::min(lines.size() - (from_check ? 1 : 0), kReportLines))) {
    const bool engine_speaks =
        line.find("ERROR: libFuzzer: deadly") != kNowhere && !report.empty();
    if (engine_speaks || (from_check && !line.starts_with(' '))) break;
    // A finding's detail ends in a command, which is of use only whole.
    report +=
        (from_check ? Printable(line.substr(2)) : Excerpt(line, 200)) + "\n";
  }
  return report;
}

std::optional<Crash> RunChild(Command command, bool symbolize, double seconds) {
  const std::string options =
      Format("symbolize={}:abort_on_error=0:handle_abort=1", symbolize ? 1 : 0);
  command.environment.push_back("ASAN_OPTIONS=" + options);
  command.environment.push_back(
      "UBSAN_OPTIONS=print_stacktrace=1:halt_on_error=1:" + options);
  const Completed run = Run(command, seconds);
  std::optional<Crash> crash = ReadCrash(run);
  if (run.status && run.status->code == 2 && crash->cause == run.Describe()) {
    throw InputError(
        Format("{} could not run: {}", command.argv[0], Trim(run.errors)));
  }
  return crash;
}

}  // namespace

std::optional<Crash> ReadCrash(const Completed& run) {
  if (run.ok()) return std::nullopt;
  if (!run.status) return Crash{kHangCause, "it does not end\n"};
  const std::vector<std::string_view> all = SplitLines(run.errors);
  const std::span<const std::string_view> lines = all;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string cause = CauseAt(lines.subspan(i));
    if (!cause.empty())
      return Crash{Printable(cause), ReportFrom(lines.subspan(i))};
  }
  return Crash{run.Describe(),
               ReportFrom(lines.last(std::min(lines.size(), kReportLines)))};
}

std::optional<Crash> Replayer::RunOn(const std::vector<std::string>& paths,
                                     bool symbolize) {
  // In the scratch folder, as libFuzzer may write the input again where it
  // runs.
  Command command{{fuzzer_.program}, fuzzer_.Environment(), scratch_.path()};
  if (!Exists(fuzzer_.program))
    command.argv = {FuzzerFolder() + "/replay", fuzzer_.target.target->name};
  for (const std::string& path : paths) command.argv.push_back(RealPath(path));
  return RunChild(command, symbolize, kHangSeconds);
}

std::optional<Crash> Replayer::Replay(const std::string& input) {
  return RunOn({scratch_.Write("input", input)}, true);
}

std::optional<std::string> Replayer::QuickCause(const std::string& input) {
  const std::optional<Crash> crash =
      RunOn({scratch_.Write("input", input)}, false);
  return crash ? std::optional(crash->cause) : std::nullopt;
}

bool Replayer::Pass(const std::vector<std::string>& paths) {
  return !RunOn(paths, false);
}

std::string Replayer::Minimise(const std::string& input, const Crash& crash) {
  if (crash.cause == kHangCause) return input;  // Each try would take as long.
  const double deadline = Now() + kMinimiseSeconds;
  const std::optional<std::string> cause = QuickCause(input);
  std::string best = input;
  const auto try_input = [&](const std::string& candidate) {
    const bool fails = !candidate.empty() && candidate != best &&
                       Now() < deadline && QuickCause(candidate) == cause;
    if (fails) best = candidate;
    return fails;
  };
  // Whole records where there are any, in ever smaller runs, from the back.
  const targets::RecordLayout layout = fuzzer_.target.target->records;
  const size_t unit = std::max<size_t>(layout.record_size, 1);
  std::vector<size_t> chunks;
  for (size_t count = best.size() / unit; count > 0; count /= 2)
    chunks.push_back(count * unit);
  chunks.insert(chunks.end(), {2, 1});
  for (const size_t chunk : chunks) {
    for (size_t runs = best.size() / chunk + 1;
         runs-- > 0 && Now() < deadline;) {
      const size_t start = layout.header_size + runs * chunk;
      if (start < best.size()) try_input(std::string(best).erase(start, chunk));
    }
  }
  while (best.size() <= layout.header_size &&
         try_input(best.substr(0, best.size() - (best.size() > 2 ? 2 : 0)))) {
  }
  // Zero is every generator's plainest choice.
  for (size_t i = 0; i < best.size() && Now() < deadline; ++i) {
    try_input(std::string(best).replace(i, 1, 1, '\0'));
  }
  const std::optional<Crash> again = Replay(best);
  return again && again->cause == crash.cause ? best : input;
}

std::optional<Crash> ReplayRegression(const std::string& path,
                                      const std::string& planted) {
  return RunChild({{FuzzerFolder() + "/replay", "--regression", path},
                   {Format("{}={}", targets::kPlantedVariable, planted)}},
                  true, kRegressionSeconds);
}

bool HaveSanitizedPrograms() {
  return targets::kSanitized ||
         Exists(OurFuzzer(targets::AllTargets().at(0), Engine::kLibFuzzer, "")
                    .program);
}

}  // namespace plumbline::harness
