#include "harness/check/frames/busy_program.h"

#include <unistd.h>

#include <array>
#include <bit>

#include "harness/probe/sampled/judge.h"
#include "harness/probe/sampled/program.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "harness/tools/stacks/capture.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

enum class Judgement : uint8_t { kPossible, kImpossible, kStale };

// By the rules at the top of busy.py.
Judgement Judge(const std::vector<frames::Frame>& stack,
                uint64_t oldest_generation) {
  auto frame = stack.rbegin();
  for (const std::string_view name : {"<module>", "main"}) {
    if (frame == stack.rend() || frame++->function != name) {
      return Judgement::kImpossible;
    }
  }
  if (frame != stack.rend() && frame->function == "churn") ++frame;
  if (frame == stack.rend()) return Judgement::kPossible;
  const std::string_view file = frame->file;
  const auto generation = ParseNumber<uint64_t>(file.substr(0, file.find('.')));
  if (!generation) return Judgement::kImpossible;
  for (int depth = 0; frame != stack.rend(); ++frame, ++depth) {
    const auto parts = Split(frame->function, "_");
    if (parts.size() == 3 &&
        ParseNumber<uint64_t>(parts[2]) < oldest_generation) {
      return Judgement::kStale;
    }
    const int call_line = 4 * depth + 3;
    const bool line_fits =
        frame + 1 == stack.rend()
            ? (frame->line.value_or(call_line) - 1) / 4 == depth
            : frame->line == call_line;
    if (frame->function != Format("step_{}_{}", depth, *generation) ||
        frame->file != file || !line_fits) {
      return Judgement::kImpossible;
    }
  }
  return *generation < oldest_generation ? Judgement::kStale
                                         : Judgement::kPossible;
}

void Count(const frames::Sample& sample, uint64_t oldest_generation,
           SampleCounts& counts) {
  ++counts.taken;
  // The main thread is the oldest, so it is the last.
  if (!sample.whole() &&
      (sample.fault || !sample.threads.back().callers_only)) {
    ++counts.dropped;
    return;
  }
  counts.callers_only += sample.whole() ? 0 : 1;
  const Judgement judgement =
      sample.threads.size() == 2
          ? Judge(sample.threads.back().frames, oldest_generation)
          : Judgement::kImpossible;
  counts.impossible += judgement != Judgement::kPossible;
  counts.stale += judgement == Judgement::kStale;
}

}  // namespace

void SampleBusyProgram(const Python& python, const std::string& workload,
                       bool pause, uint64_t samples, SampleCounts& counts) {
  Subprocess child({{python.path, "-E", "-S", "-B",
                     DataRoot() + "/oracles/frames/busy.py", workload}});
  const auto generation_address =
      ParseNumber<uint64_t>(child.ReadLine(Now() + 60).value_or(""));
  if (!generation_address) {
    throw InputError("busy.py did not start:\n" +
                     PrintableLines(child.TakeErrors()));
  }
  frames::LiveProcess process(child.pid());
  frames::Walker walker = WalkerFor(process, RequireRuntime(process));
  frames::LiveProcess uncached(child.pid());

  const uint64_t calls_before = process.system_calls();
  for (uint64_t i = 0; i < samples; ++i) {
    ThrowIfInterrupted();
    std::array<uint8_t, 8> generation{};
    if (!uncached.Read(*generation_address, generation)) {
      throw InputError("busy.py ended:\n" + PrintableLines(child.TakeErrors()));
    }
    const auto take = [&] {
      Count(pause ? walker.Walk(process) : walker.WalkRunning(process),
            std::bit_cast<uint64_t>(generation), counts);
    };
    if (!pause) {
      take();
    } else if (const auto refusal = frames::WhilePaused(child.pid(), take)) {
      Throw(*refusal);
    } else {
      usleep(50);  // Or it would be stopped again where it was.
    }
  }
  counts.system_calls += process.system_calls() - calls_before;
}

void SampleProbedProgram(const Python& python, SampleCounts& counts) {
  sampled::Program program = sampled::Generate("python", 1);
  program.text = ReplaceAll(program.text, "range(30000)", "range(300)");
  const ScratchFolder folder;
  SaveProgram(program, folder.path());
  Subprocess child(
      {{python.path, "-E", "-S", "-c",
        "import runpy; print(flush=True); runpy.run_path('main.py')"},
       {},
       folder.path()});
  child.ReadLine(Now() + 60);
  const FoldedSamples taken = SampleProcess(child.pid(), 2.8, 0);
  counts.taken += taken.stacks;
  counts.dropped += taken.dropped;
  counts.callers_only += taken.callers_only;
  counts.system_calls += taken.system_calls;
  const sampled::Samples samples =
      LoadSamples(folder.Write("profile", taken.text), program, folder.path());
  double judged = 0;
  for (const sampled::Judgement& each : JudgeStacks(program, samples)) {
    if (each.shown == nullptr) continue;
    judged += each.shown->steps.size() > 2 ? each.amount.count : 0;
    if (each.fault && each.fault != Fault::kOutsideLoops)
      counts.impossible += static_cast<uint64_t>(each.amount.count);
  }
  if (judged < 50) throw InputError("under 50 samples could be judged");
}

}  // namespace plumbline::harness
