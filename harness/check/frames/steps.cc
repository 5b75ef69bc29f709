// The frame walker against real interpreters: what they say of their own
// stacks, and the stacks that a busy program can have.
#include <map>
#include <set>

#include "harness/check/frames/busy_program.h"
#include "harness/check/step.h"
#include "harness/probe/parked_program.h"
#include "harness/probe/stepped_program.h"
#include "harness/report/refusals.h"
#include "harness/runtime/install.h"
#include "harness/tools/stacks/capture.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/frames/checks.h"
#include "targets/frames/real_memory.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

using oracle::frames::Stacks;

constexpr double kToolSeconds = 300;
// Equal readings can still all be torn, but not often.
constexpr double kMostImpossiblePercent = 0.1;

// If there are none, it adds `row` as skipped.
std::vector<Python> WalkablePythons(CheckContext& context, CheckRow row) {
  std::vector<Python> pythons = context.pythons;
  std::erase_if(pythons, [](const Python& python) {
    return frames::FindLayout(python.version, python.free_threaded) == nullptr;
  });
  row.skipped = "no interpreter from 3.10 to 3.15";
  if (pythons.empty()) context.rows.push_back(row);
  return pythons;
}

void Compare(const frames::Snapshot& snapshot, const Stacks& truth,
             const std::string& source, CheckRow& row) {
  for (const auto& thread : truth.threads) row.count += thread.frames.size();
  if (const auto finding =
          CheckInput(targets::frames::Recording{snapshot, truth}, {})) {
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
  for (const std::string& build : oracle::frames::BuildNames()) {
    for (const auto& real :
         targets::frames::ShippedRecordings(DataRoot(), build)) {
      for (const auto& thread : real.truths[0].threads)
        row.count += thread.frames.size();
      if (const auto finding = CheckInput(real, {})) {
        row.failures.push_back(Format("{}: {}: {}", build,
                                      Join(real.notes, ". "), finding->detail));
      }
    }
  }
  context.rows.push_back(row);
}

void CheckSteps(const Python& python, CheckRow& row) {
  std::optional<frames::Walker> walker;
  Refusals refusals;
  StepThrough(python, [&](const SteppedState& state) {
    if (!walker)
      walker.emplace(state.memory->layout(), state.memory->runtime().address);
    const Stacks found =
        targets::frames::ToStacks(walker->Walk(state.memory->process()));
    refusals.Add(1, targets::frames::Refuses(found));
    if (const auto finding = targets::frames::CheckStep(found, state.truths))
      row.failures.push_back(
          Format("at {}: {}: {}", state.when, finding->cause, finding->detail));
  });
  row.count = refusals.states;
  (refusals.TooMany() ? row.not_run : row.note) =
      Format("{}: {}", python.Title(), refusals.Text());
}

void CheckEveryInstruction(CheckContext& context) {
  const CheckRow title = {"stacks at every instruction", "CPython", 0, "state"};
  for (const Python& python : WalkablePythons(context, title)) {
    context.progress.Show("stepping " + python.Title());
    context.Add({title.what, python.Title(), 0, title.unit},
                std::bind_front(CheckSteps, python));
  }
}

// Our reader's refusal of a real process or core is a failure.
void CompareCapture(const std::function<frames::Snapshot()>& capture,
                    ParkedProgram& program, const std::string& source,
                    CheckRow& row) {
  try {
    Compare(capture(), program.report(), source, row);
  } catch (const Unavailable&) {
    throw;
  } catch (const InputError& error) {
    const bool killed = source != "core" && program.process().Wait(Now());
    if (killed) throw;
    row.failures.emplace_back(error.what());
  }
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
    CompareCapture([&] { return last = CaptureProcess(pid, {pause}); }, program,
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
  RequireTool("gcore");
  // gcore needs the same permission, and does not say so in a fixed way.
  CaptureProcess(program.process().pid());
  const std::string pid = std::to_string(program.process().pid());
  RunTool({"gcore", "-o", program.folder() + "/gcore", pid});
  CompareCore(program.folder() + "/gcore." + pid, program, row);
}

void CheckKernelCore(ParkedProgram& program, CheckRow& row) {
  const std::optional<std::string> core = program.AbortWithCore();
  if (!core)
    throw Unavailable(
        "kernel.core_pattern or `ulimit -Hc` allows no core here");
  CompareCore(*core, program, row);
}

// A mismatch is the right answer where throw() links in a generator that no
// evaluation frame runs and, on 3.11, that keeps its old entry mark.
bool MayMismatch(const frames::Thread& thread, int python) {
  return python == 311 && !thread.frames.empty() &&
         thread.frames.back().file == "generator_throw.py";
}

// "TID 12:", then lines such as "#0  0x00007f01 read".
std::map<int32_t, std::set<uint64_t>> AddressesByEuStack(pid_t pid) {
  const std::string listing =
      RunTool({"eu-stack", "-n", "0", "-a", "-p", std::to_string(pid)});
  std::map<int32_t, std::set<uint64_t>> addresses;
  int32_t id = 0;
  for (const std::string_view line : SplitLines(listing)) {
    const auto words = Split(line, " :");
    if (words.size() == 2 && words[0] == "TID") {
      id = ParseNumber<int32_t>(words[1]).value_or(0);
    } else if (words.size() > 1 && line[0] == '#') {
      addresses[id].insert(
          ParseNumber<uint64_t>(words[1].substr(2), 16).value_or(0) -
          (Contains(line, " - 1") ? 1 : 0));
    }
  }
  return addresses;
}

void CheckNative(ParkedProgram& program, CheckRow& row) {
  RequireTool("eu-stack");
  const pid_t pid = program.process().pid();
  const frames::Snapshot snapshot = CaptureProcess(pid, {.native = true});
  const Details details = FromAnnex(snapshot.annex, "the capture");
  std::map<int32_t, std::set<uint64_t>> theirs = AddressesByEuStack(pid);
  frames::Replay memory(snapshot);
  frames::Walker walker = WalkerFor(memory, snapshot.runtime);
  std::map<int32_t, std::set<uint64_t>> ours;
  for (const frames::Thread& thread : walker.Walk(memory).threads) {
    if (thread.frames.empty()) continue;
    const std::string file = Printable(thread.frames.back().file);
    const NativeStack& native = details.Of(thread).native.value();
    for (const NativeFrame& frame : native.frames)
      ours[details.Of(thread).native_id.value_or(0)].insert(frame.address);
    row.count += thread.frames.size();
    const std::string why_not = Interleave(native, thread).why_not;
    if (!why_not.empty() && !MayMismatch(thread, snapshot.runtime.python))
      row.failures.push_back(Format("{}: {}", file, why_not));
  }
  for (const auto& [id, addresses] : ours) {
    if (addresses != theirs[id])
      row.failures.push_back(
          Format("thread {}: eu-stack unwinds other addresses", id));
  }
}

void CheckStacks(CheckContext& context) {
  for (const Python& python :
       WalkablePythons(context, {"live stacks", "CPython"})) {
    std::optional<ParkedProgram> program;
    const auto add_row = [&](const char* what, auto check) {
      context.Add({what, python.Title(), 0, "frame"}, [&](CheckRow& row) {
        if (!program) program.emplace(python, ScenariosFor(python.version));
        check(*program, row);
      });
    };
    add_row("live stacks", CheckLive);
    if (!context.full) continue;
    add_row("native merge", CheckNative);
    add_row("gcore stacks", CheckGcore);
    add_row("kernel core stacks", CheckKernelCore);
  }
}

void JudgeSamples(const SampleCounts& counts, const std::string& workload,
                  CheckRow& row) {
  const auto per_sample = [&](uint64_t count) {
    return static_cast<double>(count) / static_cast<double>(counts.taken);
  };
  row.count = counts.taken;
  const double impossible =
      100 * static_cast<double>(counts.impossible) /
      static_cast<double>(std::max<uint64_t>(counts.taken - counts.dropped, 1));
  row.note = Format(
      "{} of {}: {:.2f}% dropped, {:.1f}% callers only; {} impossible ({:.4f}% "
      "of those accepted), {} of them stale; "
      "{:.2f} reads a sample",
      row.what, workload, 100 * per_sample(counts.dropped),
      100 * per_sample(counts.callers_only), counts.impossible, impossible,
      counts.stale, per_sample(counts.system_calls));
  if (counts.dropped == counts.taken) {
    row.failures.emplace_back("every sample was dropped");
  }
  if (counts.stale > 0) row.failures.emplace_back("freed code was named");
  if (impossible > kMostImpossiblePercent) {
    row.failures.emplace_back("too many impossible stacks were accepted");
  }
}

// Its programs call, yield and free code as fast as they can. With --full, this
// gives the figures of docs/evidence.md.
void CheckTornReads(CheckContext& context) {
  std::vector<Python> pythons =
      WalkablePythons(context, {"unpaused samples", "busy.py"});
  if (pythons.empty()) return;
  const auto add_row = [&](const std::string& workload, bool pause,
                           uint64_t samples) {
    const char* what = pause ? "paused samples" : "unpaused samples";
    context.Add({what, "busy.py " + workload, 0, "sample"}, [&](CheckRow& row) {
      SampleCounts counts;
      for (const Python& python : pythons) {
        context.progress.Show(
            Format("{}: {} on {}", what, workload, python.Name()));
        SampleBusyProgram(python, workload, pause, samples, counts);
      }
      JudgeSamples(counts, workload, row);
    });
  };
  if (!context.full) {
    pythons = {pythons.back()};
    add_row("churn", /*pause=*/false, 10'000);
    return;
  }
  for (const bool pause : {false, true}) {
    for (const char* workload : {"calls", "through_c", "generators", "churn"}) {
      add_row(workload, pause, pause ? 2'000 : 100'000);
    }
  }
  context.Add({"unpaused samples", "probe's judge", 0, "sample"},
              [&](CheckRow& row) {
                SampleCounts counts;
                for (const Python& python : pythons)
                  SampleProbedProgram(python, counts);
                JudgeSamples(counts, "probe's program", row);
              });
}

const Registered<CheckStep> kSnapshots({"snapshots", 14, 0, CheckSnapshots});
const Registered<CheckStep> kStacks({"stacks", 50, 0, CheckStacks});
const Registered<CheckStep> kSteps({"steps", 51, 0, CheckEveryInstruction});
const Registered<CheckStep> kTorn({"torn", 52, 0, CheckTornReads});

}  // namespace
}  // namespace plumbline::harness
