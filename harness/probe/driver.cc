#include "harness/probe/driver.h"

#include <algorithm>

#include "support/error.h"
#include "support/json.h"
#include "support/terminal.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

constexpr std::string_view kSource = "the profiler's output";

// The remote unwinder of CPython 3.14 and later, run by the interpreter that it
// reads. 3.15 groups threads by interpreter, and moves the line to a location.
constexpr const char* kRemoteUnwinder = R"(import _remote_debugging, json, sys
unwinder = _remote_debugging.RemoteUnwinder(int(sys.argv[1]), all_threads=True)
for item in unwinder.get_stack_trace():
    for thread in getattr(item, "threads", [item]):
        print(json.dumps([
            (f.funcname, f.filename, getattr(getattr(f, "location", f), "lineno", None))
            for f in thread.frame_info])))";

std::vector<Frames> ParsePySpy(std::string_view output) {
  const JsonView json = ParseJson(output, "py-spy's output");
  std::vector<Frames> threads;
  for (const JsonView& thread : json.Items()) {
    Frames& frames = threads.emplace_back();
    for (const JsonView& frame : thread["frames"].Items()) {
      if (frame.Find("module")) {  // Only native frames have one.
        AddHelper(frame["name"].String(), frames);
        continue;
      }
      frames.push_back({frame["name"].String(), frame["filename"].String(),
                        frame["line"].Integer<int32_t>()});
    }
  }
  return threads;
}

// Under each heading, root first and indented:  f (a.py:3)
std::vector<Frames> ParseAustin(std::string_view output) {
  constexpr std::string_view kIndent = "    ";
  const std::string plain = WithoutColour(output);
  std::vector<Frames> threads;
  for (const std::string_view line : SplitLines(plain)) {
    if (!line.starts_with(kIndent)) {
      if (Contains(line, " Thread ")) threads.emplace_back();
    } else if (auto place = ParsePlace(line.substr(kIndent.size()));
               place && !threads.empty()) {
      threads.back().push_back(*place);
    }
  }
  for (Frames& frames : threads) std::reverse(frames.begin(), frames.end());
  return threads;
}

// Under each heading, root first:  (Python) File "a.py", line 3, in f
std::vector<Frames> ParsePystack(std::string_view output) {
  constexpr std::string_view kStart = "    (Python) File \"";
  constexpr std::string_view kLine = "\", line ";
  constexpr std::string_view kIn = ", in ";
  std::vector<Frames> threads;
  for (std::string_view text : SplitLines(output)) {
    if (text.starts_with("Traceback for thread")) threads.emplace_back();
    if (!threads.empty() && text.starts_with("    (C) ") && Contains(text, kIn))
      AddHelper(text.substr(text.rfind(kIn) + kIn.size()), threads.back());
    if (threads.empty() || !text.starts_with(kStart)) continue;
    text.remove_prefix(kStart.size());
    const size_t line = text.find(kLine);
    const size_t in = text.find(kIn, line);
    if (in == std::string_view::npos) continue;
    const size_t digits = line + kLine.size();
    threads.back().push_back(
        {std::string(text.substr(in + kIn.size())),
         std::string(text.substr(0, line)),
         ParseNumber<int32_t>(text.substr(digits, in - digits))});
  }
  for (Frames& frames : threads) std::reverse(frames.begin(), frames.end());
  return threads;
}

}  // namespace

bool AddHelper(std::string_view function, Frames& frames) {
  std::string_view name = TakeWord(function, " (@+");
  if (name.starts_with("__GI_")) name.remove_prefix(5);
  while (name.starts_with('_')) name.remove_prefix(1);
  if (std::count(std::begin(kHelpers), std::end(kHelpers), name) == 0 ||
      Contains(function, ".py"))
    return false;
  frames.push_back({std::string(name), kNativeFile});
  return true;
}

const std::vector<Driver>& Drivers() {
  static const std::vector<Driver> drivers = {
      {.name = "austin",
       .command = {"{profiler}", "--where", "{pid}"},
       .parse = ParseAustin,
       .refusals = {"is not a python", "unsupported python"}},
      {.name = "cpython",
       .command = {"{python}", "-c", kRemoteUnwinder, "{pid}"},
       .parse = ParseJsonLines,
       .refusals = {"no module named"}},
      {.name = "plumbline",
       .command = {"{profiler}", "stacks", "--json", "--pid", "{pid}"},
       .parse = ParseJsonOrCollapsed,
       .refusals = {"is not supported"},
       .native_option = "--native"},
      {.name = "py-spy",
       .command = {"{profiler}", "dump", "--json", "--pid", "{pid}"},
       .parse = ParsePySpy,
       .refusals = {"unsupported version of python"},
       .native_option = "--native"},
      {.name = "pystack",
       .command = {"{profiler}", "--no-color", "remote", "{pid}"},
       .parse = ParsePystack,
       .refusals = {"unsupported python version"},
       .native_option = "--native"}};
  return drivers;
}

std::vector<Frames> ParseJsonOrCollapsed(std::string_view output) {
  if (!Trim(output).starts_with('{')) {
    std::vector<Frames> stacks = ParseFoldedStacks(output);
    if (!stacks.empty() || Trim(output).empty()) return stacks;
    throw InputError("it printed no stack that we can read: " +
                     Excerpt(Trim(output), 200));
  }
  std::vector<Frames> threads;
  const JsonView json = ParseJson(output, kSource);
  for (const JsonView& thread : json["threads"].Items()) {
    Frames& frames = threads.emplace_back();
    for (const JsonView& frame : thread["frames"].Items()) {
      if (!targets::frames::IsNative(frame)) {
        frames.push_back(targets::frames::PlaceFromJson(frame));
      } else if (const auto function = frame.Find("function")) {
        AddHelper(function->String(), frames);
      }
    }
  }
  return threads;
}

std::vector<Frames> ParseJsonLines(std::string_view output) {
  std::vector<Frames> threads;
  for (const std::string_view line : Split(output, "\n")) {
    const JsonView json = ParseJson(line, kSource);
    Frames& frames = threads.emplace_back();
    for (const JsonView& frame : json.Items()) {
      const std::vector<JsonView> parts = frame.Items();
      if (parts.size() != 3) frame.Fail("expected [function, file, line]");
      frames.push_back({parts[0].String(), parts[1].String(), std::nullopt});
      if (!parts[2].IsNull()) frames.back().line = parts[2].Integer<int32_t>();
    }
  }
  return threads;
}

}  // namespace plumbline::harness
