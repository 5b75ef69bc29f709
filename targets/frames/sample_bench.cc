#include <sys/resource.h>

#include "harness/frames/busy_program.h"
#include "harness/frames/capture.h"
#include "harness/frames/parked_program.h"
#include "harness/probe/compare.h"
#include "harness/runtime/install.h"
#include "plumbline/frames_linux.h"
#include "targets/bench/bench.h"
#include "targets/frames/laws.h"
#include "targets/support/error.h"
#include "targets/support/files.h"
#include "targets/support/format.h"
#include "targets/support/text.h"

namespace plumbline::bench {
namespace {

constexpr size_t kDepth = 100;  // Of busy.py's `parked`: 100 functions.
constexpr int kSamples = 1000;

harness::Python Python312() {
  return harness::ResolvePython(Runtime("python-3.12") + "/bin/python");
}

class Sampler {
 public:
  Sampler(pid_t pid, size_t depth)
      : process_(pid), walker_(StartWalker(process_)), depth_(depth) {}

  // Of the newest thread.
  const frames::Sample& Take() {
    const frames::Sample& sample = walker_.Walk(process_);
    if (!sample.whole() || sample.threads.at(0).frames.size() != depth_) {
      throw Mismatch(Format("a sample has not {} frames", depth_));
    }
    return sample;
  }

  [[nodiscard]] uint64_t system_calls() const {
    return process_.system_calls();
  }

 private:
  static frames::Walker StartWalker(frames::LiveProcess& process) {
    frames::ReaderError error;
    const std::optional<frames::Runtime> runtime = process.FindRuntime(error);
    if (!runtime) throw InputError(error.message);
    return {harness::RequireLayout(process, *runtime), runtime->address};
  }

  frames::LiveProcess process_;
  frames::Walker walker_;
  size_t depth_;
};

double ChildrenSeconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) /
             1e6;
}

// One second of `py-spy record`, start-up included. Its stack must be `ours`.
Cost RunPySpy(pid_t pid, int rate, const harness::Frames& ours) {
  const harness::ScratchFolder scratch;
  const std::string file = scratch.path() + "/stacks";
  const double before = ChildrenSeconds();
  OutputOf({Runtime("py-spy-0.4.2") + "/bin/py-spy", "record", "--nonblocking",
            "--idle", "--format=raw", "--duration=1", Format("--rate={}", rate),
            Format("--pid={}", pid), "--output=" + file});
  const double seconds = ChildrenSeconds() - before;
  const std::string stacks = ReadFile(file);
  const auto threads = harness::ParseJsonOrCollapsed(Trim(stacks));
  if (threads.size() != 1 || !harness::Compare(ours, threads).empty()) {
    throw Mismatch("py-spy has another stack");
  }
  return {seconds, static_cast<double>(
                       ParseNumber<int>(Split(stacks, " \n").back()).value())};
}

void AgainstPySpy(const Measure& measure) {
  const harness::Python python = Python312();
  const harness::SampleCounts churn =
      harness::SampleBusyProgram(python, "churn", /*pause=*/false, 100'000);
  harness::Subprocess child(
      {{python.path, "-E", "-S", "-B",
        harness::DataRoot() + "/oracles/frames/busy.py", "parked"}});
  if (!child.ReadLine(harness::Now() + 60))
    throw InputError(child.TakeErrors());

  Sampler sampler(child.pid(), kDepth);
  const harness::Frames stack =
      targets::frames::ToStacks(sampler.Take()).threads[0].frames;
  const auto ours = [&] {
    return Timed(kSamples, [&] {
      for (int i = 0; i < kSamples; ++i) sampler.Take();
    });
  };
  const uint64_t calls_before = sampler.system_calls();
  ours();
  const auto calls = static_cast<double>(sampler.system_calls() - calls_before);
  // At this rate it hardly sleeps, so its caches are as warm as ours.
  const Cost start_up = RunPySpy(child.pid(), 5, stack);
  const auto theirs = [&] {
    const Cost run = RunPySpy(child.pid(), kSamples, stack);
    return Cost{run.seconds - start_up.seconds, run.units - start_up.units};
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
                      {"stale names in 100,000 such samples",
                       static_cast<double>(churn.stale), 0}}});
}

class DeepStack {
 public:
  explicit DeepStack(size_t depth)
      : depth_(depth),
        program_(Python312(),
                 {{"deep", Format("import sys\n"
                                  "sys.setrecursionlimit({0} + 100)\n"
                                  "def f(n): f(n - 1) if n else park()\n"
                                  "f({0} - 3)\n",
                                  depth)}}) {}

  // A new walker's first sample, which is the one that allocates.
  Side AsSide() {
    return {WithCommas(depth_) + " frames", [this] {
              Sampler sampler(program_.process().pid(), depth_);
              const double before = HeapInUse();
              Cost cost =
                  Timed(static_cast<double>(depth_), [&] { sampler.Take(); });
              cost.bytes = HeapInUse() - before;
              return cost;
            }};
  }

 private:
  size_t depth_;
  harness::ParkedProgram program_;
};

void Growth(const Measure& measure) {
  DeepStack usual(10'000);
  DeepStack large(100'000);
  measure({"Sample, 10 times the depth", "frame", large.AsSide(),
           usual.AsSide(), 0.5, 0.5});
}

const Registered<Benchmark> kAgainstPySpy({"frames/sample",
                                           {"python-3.12", "py-spy-0.4.2"},
                                           AgainstPySpy});
const Registered<Benchmark> kGrowth({"frames/growth", {"python-3.12"}, Growth});

}  // namespace
}  // namespace plumbline::bench
