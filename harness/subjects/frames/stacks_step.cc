// The frame walker against what interpreters say of their own stacks.
#include <algorithm>
#include <map>

#include "harness/check/step.h"
#include "harness/runtime/install.h"
#include "harness/subjects/frames/capture.h"
#include "harness/subjects/frames/parked_program.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/frames/recording.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

using oracle::frames::Stacks;

constexpr double kToolSeconds = 300;

void Compare(const frames::Snapshot& snapshot, const Stacks& truth,
             const std::string& source, CheckRow& row) {
  for (const auto& thread : truth.threads) row.count += thread.frames.size();
  if (const auto finding = targets::frames::CheckSnapshot(
          snapshot, truth, targets::frames::Ours())) {
    row.failures.push_back(
        Format("{}: {}: {}", source, finding->cause, finding->detail));
  }
}

void CheckSnapshots(CheckContext& context) {
  CheckRow row{"stack snapshots", "recorded reports", 0, "frame"};
  for (const std::string& path :
       ListFiles(DataRoot() + "/corpus/frames/snapshots", ".snapshot")) {
    const std::string report = path.substr(0, path.rfind('.')) + ".json";
    const JsonView view = LoadJson(report);
    view.RequireVersion(1);
    Compare(LoadSnapshot(path), targets::frames::StacksFromJson(view),
            "plumbline stacks --snapshot " + ShellQuote(path), row);
  }
  context.rows.push_back(row);
}

// Our reader's refusal of a real process or core is a failure.
void CompareCapture(const std::function<frames::Snapshot()>& capture,
                    ParkedProgram& program, const std::string& source,
                    CheckRow& row) {
  try {
    Compare(capture(), program.report(), source, row);
  } catch (const InputError& error) {
    const bool killed = source != "core" && program.process().Wait(Now());
    if (killed || Contains(error.what(), "no permission")) throw;
    row.failures.emplace_back(error.what());
  }
}

bool Lacks(const std::string& tool, CheckRow& row) {
  if (!FindProgram(tool)) row.skipped = tool + " is not on PATH";
  return !row.skipped.empty();
}

std::string RunTool(const std::vector<std::string>& words) {
  // Debuggers would otherwise look for symbols on the network.
  return MustRun({words, {"DEBUGINFOD_URLS"}}, kToolSeconds).output;
}

// Each check throws InputError if it could not run.

void CheckLive(ParkedProgram& program, CheckRow& row) {
  const pid_t pid = program.process().pid();
  frames::Snapshot last;
  for (const bool pause : {false, true}) {
    CompareCapture([&] { return last = CaptureProcess(pid, pause); }, program,
                   pause ? "paused" : "unpaused", row);
  }
  if (!row.failures.empty()) return;
  const std::string file = program.folder() + "/snapshot";
  WriteFileAtomically(file, AsText(frames::Serialize(last)));
  CompareCapture([&] { return LoadSnapshot(file); }, program,
                 "from a snapshot file", row);
}

void CompareCore(const std::string& path, ParkedProgram& program,
                 CheckRow& row) {
  CompareCapture([&] { return CaptureCore(path, {}); }, program, "core", row);
  RemoveAll(path);
}

void CheckGcore(ParkedProgram& program, CheckRow& row) {
  if (Lacks("gcore", row)) return;
  const std::string pid = std::to_string(program.process().pid());
  RunTool({"gcore", "-o", program.folder() + "/gcore", pid});
  CompareCore(program.folder() + "/gcore." + pid, program, row);
}

void CheckKernelCore(ParkedProgram& program, CheckRow& row) {
  if (const std::optional<std::string> core = program.AbortWithCore()) {
    CompareCore(*core, program, row);
  } else {
    row.skipped = "kernel.core_pattern or `ulimit -Hc` allows no core here";
  }
}

// A mismatch is the right answer where throw() links in a generator that no
// evaluation frame runs and, on 3.11, that keeps its old entry mark.
bool MayMismatch(const frames::Thread& thread, int python) {
  return python == 311 && !thread.frames.empty() &&
         thread.frames.back().file == "generator_throw.py";
}

void CheckNative(ParkedProgram& program, CheckRow& row) {
  if (Lacks("eu-stack", row)) return;
  const pid_t pid = program.process().pid();
  const frames::Snapshot snapshot = CaptureProcess(pid, /*pause=*/true);
  const std::string listing =
      RunTool({"eu-stack", "-n", "0", "-p", std::to_string(pid)});
  // "TID 12:", then lines such as "#0  0x00007f01 read".
  std::map<uint64_t, std::vector<std::string_view>> native;
  uint64_t tid = 0;
  for (const std::string_view line : SplitLines(listing)) {
    const auto words = Split(line, " :");
    if (words.size() == 2 && words[0] == "TID") {
      tid = ParseNumber<uint64_t>(words[1]).value_or(0);
    } else if (words.size() > 2 && line[0] == '#') {
      native[tid].push_back(words[2]);
    }
  }
  const Replayed replayed(snapshot);
  for (const frames::Thread& thread : replayed.sample().threads) {
    // One native stack holds a thread's frames of both interpreters.
    if (thread.interpreter_id != 0 ||
        thread.frames.back().file == "interpreters.py") {
      continue;
    }
    // 3.10 keeps no native id, so any thread's native stack may be the one.
    const bool merges =
        std::any_of(native.begin(), native.end(), [&](const auto& stack) {
          return (thread.native_thread_id == 0 ||
                  thread.native_thread_id == stack.first) &&
                 frames::Merge(stack.second, thread);
        });
    row.count += thread.frames.size();
    if (!merges && !MayMismatch(thread, snapshot.runtime.python)) {
      row.failures.push_back(
          Format("the {} evaluation frames of {} are not on the native stack",
                 thread.evaluations, Printable(thread.frames.back().file)));
    }
  }
}

void CheckPython(const Python& python, CheckContext& context) {
  std::optional<ParkedProgram> program;
  const auto add_row = [&](const std::string& what, auto check) {
    context.progress.Show(what + ": CPython " + python.Name());
    CheckRow row{
        what, "CPython " + python.release + (python.free_threaded ? "t" : ""),
        0, "frame"};
    try {
      if (!program) program.emplace(python, ScenariosFor(python.version));
      check(*program, row);
    } catch (const InputError& error) {
      row.not_run = error.what();
    }
    context.rows.push_back(row);
  };
  add_row("live stacks", CheckLive);
  if (!context.full) return;
  add_row("native merge", CheckNative);
  add_row("gcore stacks", CheckGcore);
  add_row("kernel core stacks", CheckKernelCore);
}

void CheckStacks(CheckContext& context) {
  const size_t rows = context.rows.size();
  for (const Python& python : context.pythons) {
    if (frames::FindLayout(python.version, python.free_threaded) != nullptr) {
      CheckPython(python, context);
    }
  }
  if (context.rows.size() == rows) {
    context.rows.push_back({.what = "live stacks",
                            .against = "CPython",
                            .skipped = "no interpreter from 3.10 to 3.15"});
  }
}

const Registered<CheckStep> kSnapshots({"snapshots", 14, 0, CheckSnapshots});
const Registered<CheckStep> kStacks({"stacks", 50, 0, CheckStacks});

}  // namespace
}  // namespace plumbline::harness
