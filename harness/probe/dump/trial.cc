#include "harness/probe/dump/trial.h"

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness::dump {
namespace {

constexpr const char* kPark = R"(import json, sys, time
def park(*_):  # Prints the true stack, then waits.
    stack, f = [], sys._getframe(1)
    while f:
        stack.append((f.f_code.co_name, f.f_code.co_filename, f.f_lineno))
        f = f.f_back
    print(json.dumps(stack)); sys.stdout.flush(); time.sleep(3600)
)";

constexpr const char* kStartThread = R"(def start_thread(function, arguments):
    __import__("{}").start_new_thread(function, arguments); time.sleep(3600)
)";

// Under Yama, the right to trace a process lasts through its exec.
constexpr const char* kAllowTracingAndRun = R"(import os, sys
try:
    import ctypes
    ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_ulong(-1), 0, 0, 0)
except ImportError:
    pass
os.execv(sys.executable, [sys.executable, "-E", "repro.py"]))";

std::string Program(const Scenario& scenario, int python) {
  std::string program = kPark;
  if (Contains(scenario.source, "start_thread")) {
    program +=
        ReplaceAll(kStartThread, "{}", python < 300 ? "thread" : "_thread");
  }
  // Its main thread goes on, to block in the other interpreter.
  if (Contains(scenario.source, "parked_elsewhere"))
    program = ReplaceAll(program, "arguments); time.sleep(3600)",
                         "arguments)\ndef parked_elsewhere(_): pass");
  program += "\n";
  for (const std::string_view line : SplitLines(scenario.source)) {
    if (!line.empty() && !line.starts_with('#'))
      program += Format("{}\n", line);
  }
  return program;
}

std::string ShowPlace(std::optional<Place> place) {
  if (!place) return "no such frame";
  if (place->file == kNativeFile) return place->function + " (native)";
  // A reproducer's folder is gone by the time that anyone reads this.
  if (place->file.ends_with("/repro.py")) place->file = "repro.py";
  return targets::frames::Show(*place);
}

// Each function calls_HELPER calls that helper.
Frames WithHelpers(const Frames& truth) {
  Frames all;
  for (const Place& place : truth) {
    if (place.function.starts_with("calls_"))
      all.push_back({place.function.substr(6), kNativeFile});
    all.push_back(place);
  }
  return all;
}

// `all` are the stacks of every thread that runs Python.
Trial Judged(const std::vector<Frames>& all, const std::vector<Frames>& parked,
             const Dump& dump) {
  Trial trial{{}, dump};
  for (const Frames& truth : parked) trial.truths.push_back(WithHelpers(truth));
  if (dump.breakdown) {
    trial.findings = {{*dump.breakdown}};
    return trial;
  }
  for (const Frames& truth : trial.truths) {
    for (Finding& finding : Compare(truth, dump.threads))
      trial.findings.push_back(std::move(finding));
  }
  if (auto root = ExtraThread(all, dump.threads, trial.findings.empty()))
    trial.findings.push_back(
        {Fault::kExtraThread, 0, std::nullopt, std::move(root)});
  return trial;
}

}  // namespace

std::vector<targets::Fact> Trial::Facts(const Finding& finding) const {
  if (dump.breakdown) return {{"profiler", dump.message}};
  return {{"python", finding.fault == Fault::kExtraThread
                         ? "no such thread"
                         : ShowPlace(finding.truth)},
          {"profiler", ShowPlace(finding.shown)}};
}

Trial TryInRunner(const Scenario& scenario, const Python& python,
                  const Profiler& profiler) {
  ParkedProgram program(python, {scenario});
  std::vector<Frames> all;
  std::vector<Frames> truths;
  for (const auto& thread : program.report().threads) {
    all.push_back(thread.frames);
    if (!thread.frames.empty() && thread.frames[0].function == "park")
      truths.push_back(BelowPark(thread.frames));
  }
  return Judged(all, truths, profiler.Run(python, program.process().pid()));
}

Trial TryByItself(const Scenario& scenario, const Python& python,
                  const Profiler& profiler) {
  const std::string program = Program(scenario, python.version);
  const ScratchFolder folder;
  folder.Write("repro.py", program);
  Subprocess child({{python.path, "-E", "-S", "-c", kAllowTracingAndRun},
                    {},
                    folder.path()});
  const std::optional<std::string> line = child.ReadLine(Now() + 60);
  if (!line) {
    throw InputError(Format("the reproducer of {} did not run:\n{}",
                            scenario.name, PrintableLines(child.TakeErrors())));
  }
  std::vector<Frames> all(1);
  for (const JsonView& frame : ParseJson(*line, "repro.py's report").Items()) {
    const std::vector<JsonView> parts = frame.Items();
    all[0].push_back({parts.at(0).String(), parts.at(1).String()});
    if (!parts.at(2).IsNull()) all[0].back().line = parts[2].Integer<int32_t>();
  }
  if (Contains(scenario.source, "start_thread"))
    all.push_back({{"<module>", "repro.py"}});
  // A profiler may show another interpreter's stack, but need not.
  if (Contains(scenario.source, "parked_elsewhere"))
    all.push_back({{"guest", "<string>"}});
  Trial trial = Judged(all, {all[0]}, profiler.Run(python, child.pid()));
  const std::string commands =
      Format("{} repro.py & sleep 1\n{}kill $!", ShellQuote(python.path),
             profiler.Commands(python, "$!"));
  trial.reproducer = {{"repro.py", program}, {"commands", commands}};
  return trial;
}

}  // namespace plumbline::harness::dump
