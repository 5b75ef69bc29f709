#include <unistd.h>

#include <algorithm>
#include <array>

#include "harness/bench/bench.h"
#include "harness/check/frames/busy_program.h"
#include "harness/probe/dump/output.h"
#include "harness/probe/parked_program.h"
#include "harness/runtime/install.h"
#include "harness/tools/stacks/capture.h"
#include "plumbline/frames_linux.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/frames/ours.h"

namespace plumbline::bench {
namespace {

constexpr size_t kDepth = 100;  // Of each of varied.py's stacks.
constexpr size_t kStacks = 64;
constexpr int kSamples = 1000;
// The rest fall where the program is between two stacks.
constexpr double kLeastShareInAStack = 0.8;

harness::Python Python312() {
  return harness::ResolvePython(Runtime("python-3.12") + "/bin/python");
}

class Sampler {
 public:
  Sampler(pid_t pid, size_t depth)
      : process_(pid),
        walker_(
            harness::WalkerFor(process_, harness::RequireRuntime(process_))),
        depth_(depth) {}

  // Null unless the sample is whole, and its newest thread has the depth.
  const frames::Sample* Take() {
    const frames::Sample& sample = walker_.Walk(process_);
    return sample.whole() && sample.threads.at(0).frames.size() == depth_
               ? &sample
               : nullptr;
  }

  [[nodiscard]] uint64_t system_calls() const {
    return process_.system_calls();
  }

 private:
  frames::LiveProcess process_;
  frames::Walker walker_;
  size_t depth_;
};

// Samples until it has seen the program rest in each of its stacks.
std::vector<harness::dump::Frames> EveryStack(Sampler& sampler) {
  std::vector<harness::dump::Frames> stacks;
  for (const double deadline = Now() + 60; stacks.size() < kStacks;) {
    if (Now() > deadline) throw Mismatch("we did not see every stack");
    // Twice, as a single unpaused sample may be torn.
    std::array<harness::dump::Frames, 2> seen;
    for (harness::dump::Frames& stack : seen) {
      usleep(1000);
      const frames::Sample* sample = sampler.Take();
      if (sample == nullptr) continue;
      for (const frames::Frame& frame : sample->threads[0].frames) {
        stack.push_back(targets::frames::PlaceOf(frame));
      }
    }
    if (!seen[0].empty() && seen[0] == seen[1] &&
        std::find(stacks.begin(), stacks.end(), seen[0]) == stacks.end()) {
      stacks.push_back(seen[0]);
    }
  }
  return stacks;
}

// The cost includes that of sleeping.
Cost RunOurs(Sampler& sampler, useconds_t sleep) {
  int in_a_stack = 0;
  const Cost cost = Timed(kSamples, [&] {
    for (int i = 0; i < kSamples; ++i) {
      if (sleep > 0) usleep(sleep);
      in_a_stack += sampler.Take() != nullptr;
    }
  });
  if (in_a_stack < kLeastShareInAStack * cost.units) {
    throw Mismatch(Format("only {} of our samples are whole", in_a_stack));
  }
  return cost;
}

struct PySpyRun {
  Cost cost;
  std::vector<harness::dump::Frames> stacks;
};

// `rate` samples by `py-spy record`, start-up included.
PySpyRun RunPySpy(pid_t pid, int rate) {
  const harness::ScratchFolder scratch;
  const std::string file = scratch.path() + "/stacks";
  const double seconds = CpuSecondsOf(
      {Runtime("py-spy-0.4.2") + "/bin/py-spy", "record", "--nonblocking",
       "--idle", "--format=raw", "--duration=1", Format("--rate={}", rate),
       Format("--pid={}", pid), "--output=" + file});
  PySpyRun run{{seconds, 0}};
  const std::string stacks = ReadFile(file);
  for (const std::string_view line : Split(stacks, "\n")) {
    run.cost.units += ParseNumber<int>(Split(line, " ").back()).value();
    run.stacks.push_back(harness::dump::ReadCollapsed(line).at(0));
  }
  return run;
}

// py-spy shortens paths.
bool SamePlace(const harness::dump::Place& ours,
               const harness::dump::Place& theirs) {
  return ours.function == theirs.function && ours.line == theirs.line &&
         ours.file.ends_with(theirs.file);
}

// py-spy also reports stacks that it tore, so only ours are sought among its.
void RequirePySpyToSee(std::vector<harness::dump::Frames> unseen, pid_t pid) {
  for (int runs = 0; runs < 5 && !unseen.empty(); ++runs) {
    const PySpyRun run = RunPySpy(pid, kSamples);
    std::erase_if(unseen, [&](const harness::dump::Frames& stack) {
      const auto same = [&](const harness::dump::Frames& theirs) {
        return std::equal(stack.begin(), stack.end(), theirs.begin(),
                          theirs.end(), SamePlace);
      };
      return std::ranges::any_of(run.stacks, same);
    });
  }
  if (!unseen.empty()) {
    throw Mismatch(Format("py-spy never saw {} of our stacks", unseen.size()));
  }
}

void AgainstPySpy(const Measure& measure) {
  const harness::Python python = Python312();
  harness::SampleCounts churn;
  harness::SampleBusyProgram(python, "churn", /*pause=*/false, 100'000, churn);
  if (churn.stale > 0) throw Mismatch("a sample names code that was freed");
  harness::SampleCounts judged;
  harness::SampleProbedProgram(python, judged);
  harness::Subprocess child(
      {{python.path, "-E", "-S", "-B",
        harness::DataRoot() + "/oracles/frames/varied.py"}});
  if (!child.ReadLine(Now() + 60)) throw InputError(child.TakeErrors());

  Sampler sampler(child.pid(), kDepth);
  RequirePySpyToSee(EveryStack(sampler), child.pid());
  const auto ours = [&] { return RunOurs(sampler, 0); };
  const auto sleeping = [&] { return RunOurs(sampler, 1000); };
  // A change of stack costs calls, and more samples meet one when they sleep.
  const uint64_t calls_before = sampler.system_calls();
  sleeping();
  const auto calls = static_cast<double>(sampler.system_calls() - calls_before);
  const Cost start_up = RunPySpy(child.pid(), 5).cost;
  // It cannot keep up with this rate, so it too samples without a break.
  const auto theirs = [&] {
    const PySpyRun run = RunPySpy(child.pid(), kSamples);
    return Cost{run.cost.seconds - start_up.seconds,
                run.cost.units - start_up.units};
  };
  measure({.work = "Unpaused sample of 100 frames",
           .unit = "sample",
           .ours = {"LiveProcess and Walker", ours},
           .peer = {"py-spy 0.4.2", theirs},
           .goal = 20,
           .limits = {{"system calls per sample", calls / kSamples, 3},
                      {"the same, while code is freed",
                       static_cast<double>(churn.system_calls) /
                           static_cast<double>(churn.taken),
                       3},
                      {"impossible stacks by probe's judge, %",
                       100 * static_cast<double>(judged.impossible) /
                           static_cast<double>(judged.taken),
                       0.01}}});
  measure({"The same, with 1 ms of sleep before each",
           "sample",
           {"LiveProcess and Walker", sleeping},
           {"py-spy 0.4.2", theirs},
           16});
}

// A new walker's first sample, which is the one that allocates.
Side DeepStack(size_t depth) {
  const harness::Scenario deep = {"deep",
                                  Format("import sys\n"
                                         "sys.setrecursionlimit({0} + 100)\n"
                                         "def f(n): f(n - 1) if n else park()\n"
                                         "f({0} - 3)\n",
                                         depth)};
  const auto program =
      std::make_shared<harness::ParkedProgram>(Python312(), std::vector{deep});
  return {WithCommas(depth) + " frames", [=] {
            Sampler sampler(program->process().pid(), depth);
            const double before = HeapInUse();
            Cost cost = Timed(static_cast<double>(depth), [&] {
              if (sampler.Take() == nullptr)
                throw Mismatch("the stack is not whole");
            });
            cost.bytes = HeapInUse() - before;
            return cost;
          }};
}

void Growth(const Measure& measure) {
  measure({"Sample, 10 times the depth", "frame", DeepStack(100'000),
           DeepStack(10'000), 0.5, 0.5});
}

const Registered<Benchmark> kAgainstPySpy({"frames/sample",
                                           {"python-3.12", "py-spy-0.4.2"},
                                           AgainstPySpy});
const Registered<Benchmark> kGrowth({"frames/growth", {"python-3.12"}, Growth});

}  // namespace
}  // namespace plumbline::bench
