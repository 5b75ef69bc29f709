#include <chrono>
#include <map>
#include <thread>

#include "harness/process/interrupt.h"
#include "harness/tools/stacks/capture.h"
#include "support/clock.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {

FoldedSamples SampleProcess(pid_t pid, double seconds, double period) {
  frames::LiveProcess process(pid);
  frames::Walker walker = WalkerFor(process, RequireRuntime(process));
  FoldedSamples taken;
  std::map<std::string, uint64_t> counts;
  for (double due = Now(), end = due + seconds; Now() < end;) {
    ThrowIfInterrupted();
    std::this_thread::sleep_for(std::chrono::duration<double>(due - Now()));
    // A busy machine makes us late, and more so while the program is running.
    // So a sample also counts for the ticks that were missed.
    const uint64_t ticks =
        1 + (period > 0
                 ? static_cast<uint64_t>(std::max(Now() - due, 0.0) / period)
                 : 0);
    due += period * static_cast<double>(ticks);
    const frames::Sample& sample = walker.WalkRunning(process);
    if (sample.fault && process.CheckAccess()) break;
    for (const frames::Thread& thread : sample.threads) {
      ++taken.stacks;
      taken.callers_only += thread.callers_only ? 1 : 0;
      if (thread.fault && !thread.callers_only) {
        ++taken.dropped;
      } else if (!thread.frames.empty()) {
        std::string stack = Format("thread ({})", thread.thread_id);
        for (auto at = thread.frames.rbegin(); at != thread.frames.rend(); ++at)
          stack += ";" + ReplaceAll(Format("{} ({}:{})", at->function, at->file,
                                           at->line.value_or(0)),
                                    ";", ",");
        counts[thread.callers_only ? stack + ";[changing]" : stack] += ticks;
      }
    }
  }
  for (const auto& [stack, count] : counts)
    taken.text += Format("{} {}\n", Printable(stack), count);
  taken.system_calls = process.system_calls();
  return taken;
}

}  // namespace plumbline::harness
