#include "harness/probe/reproducer.h"

#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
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
  program += "\n";
  for (const std::string_view line : SplitLines(scenario.source)) {
    if (!line.empty() && !line.starts_with('#'))
      program += Format("{}\n", line);
  }
  return program;
}

}  // namespace

Reproduction Reproduce(const Scenario& scenario, const Python& python,
                       const Profiler& profiler) {
  Reproduction result;
  result.program = Program(scenario, python.version);
  result.commands = Format("{} repro.py & sleep 1\n{}\nkill $!",
                           ShellQuote(python.path), profiler.ShellLine(python));
  const ScratchFolder folder;
  folder.Write("repro.py", result.program);
  Subprocess child({{python.path, "-E", "-S", "-c", kAllowTracingAndRun},
                    {},
                    folder.path()});
  const std::optional<std::string> line = child.ReadLine(Now() + 60);
  if (!line) {
    throw InputError(Format("the reproducer of {} did not run:\n{}",
                            scenario.name, PrintableLines(child.TakeErrors())));
  }
  result.truth = ParseJsonLines(*line).at(0);
  result.dump = profiler.Run(python, child.pid());
  return result;
}

}  // namespace plumbline::harness
