#include "harness/subjects/frames/capture.h"

#include <unistd.h>

#include "harness/process/memory_limit.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

using Kind = frames::ReaderError::Kind;

constexpr double kSecondsOfAttempts = 2;
// The same bytes this many times in a row will not get better.
constexpr int kMostRepeats = 5;

struct Attempt {
  frames::Snapshot snapshot;
  size_t faults = SIZE_MAX;
  size_t threads = 0;
};

// `layout_reads` has what LayoutOf read, which a replay needs as well.
Attempt Record(frames::Recorder layout_reads, const frames::Layout& layout,
               uint64_t runtime) {
  frames::Walker walker(layout, runtime);
  const frames::Sample& sample = walker.Walk(layout_reads);
  Attempt attempt = {std::move(layout_reads).Finish(), sample.fault ? 1U : 0U,
                     sample.threads.size()};
  for (const frames::Thread& thread : sample.threads) {
    if (thread.fault) ++attempt.faults;
  }
  return attempt;
}

void RequireThreads(const Attempt& attempt, const std::string& subject) {
  if (attempt.threads == 0 && attempt.faults == 0) {
    throw InputError(subject +
                     " has no Python threads: its interpreter has not started, "
                     "or has shut down");
  }
}

frames::Layout RequireLayout(frames::Memory& memory,
                             const frames::Runtime& runtime) {
  std::string why_not;
  const std::optional<frames::Layout> layout =
      frames::LayoutOf(memory, runtime, why_not);
  if (!layout) throw InputError(why_not);
  return *layout;
}

}  // namespace

void Throw(const frames::ReaderError& error, std::string_view advice) {
  const std::string message = Printable(error.message) + std::string(advice);
  if (error.kind == Kind::kNoPermission) throw NoPermission(message);
  throw InputError(message);
}

frames::Runtime RequireRuntime(frames::LiveProcess& process) {
  frames::ReaderError error;
  const std::optional<frames::Runtime> runtime = process.FindRuntime(error);
  if (!runtime) Throw(error);
  return *runtime;
}

frames::Walker WalkerFor(frames::Memory& memory,
                         const frames::Runtime& runtime) {
  return {RequireLayout(memory, runtime), runtime.address};
}

frames::Snapshot CaptureProcess(pid_t pid, bool pause) {
  frames::LiveProcess process(pid);
  const frames::Runtime runtime = RequireRuntime(process);
  frames::Recorder recorder(process, runtime);
  const frames::Layout layout = RequireLayout(recorder, runtime);

  Attempt best;
  const double deadline = Now() + kSecondsOfAttempts;
  for (int repeats = 0; repeats < kMostRepeats && Now() < deadline;) {
    Attempt attempt;
    const auto take = [&] {
      attempt = Record(recorder, layout, runtime.address);
    };
    if (!pause) {
      take();
    } else if (const auto refusal = frames::WhilePaused(pid, take)) {
      Throw(*refusal, refusal->kind == Kind::kCannotPause
                          ? "; --nonblocking reads it as it runs"
                          : "");
    }
    repeats = attempt.snapshot == best.snapshot ? repeats + 1 : 0;
    if (attempt.faults <= best.faults) best = std::move(attempt);
    if (best.faults == 0) break;
    if (const auto closed = process.CheckAccess()) Throw(*closed);
    usleep(pause ? 5000 : 200);  // Let it move on.
  }
  RequireThreads(best, Format("process {}", pid));
  return std::move(best.snapshot);
}

frames::Snapshot CaptureCore(const std::string& path,
                             const std::vector<std::string>& binaries) {
  for (const std::string& binary : binaries) {
    if (!Exists(binary)) {
      throw InputError(Format("--binary {}: no such file", Printable(binary)));
    }
  }
  frames::ReaderError error;
  const auto core = frames::CoreDump::Open(path, binaries, error);
  if (core == nullptr) {
    Throw(error, error.kind == Kind::kMissingBinary
                     ? "; give the same build of it with --binary"
                     : "");
  }
  const std::optional<std::string> shortfall = core->Shortfall();
  if (shortfall) PrintNote(Format("{}: {}", Printable(path), *shortfall));
  frames::Recorder recorder(*core, core->runtime());
  const frames::Layout layout = RequireLayout(recorder, core->runtime());
  Attempt attempt = Record(recorder, layout, core->runtime().address);
  if (shortfall && attempt.threads == 0) {
    throw InputError("no thread is in the part of the core that is left");
  }
  RequireThreads(attempt, "the process in " + Printable(path));
  return std::move(attempt.snapshot);
}

frames::Snapshot LoadSnapshot(const std::string& path) {
  std::string why_not;
  std::optional<frames::Snapshot> snapshot = frames::ParseSnapshot(
      AsBytes(ReadInput([&] { return ReadFile(path); })), why_not);
  if (!snapshot) throw InputError(Printable(path) + ": " + why_not);
  return std::move(*snapshot);
}

}  // namespace plumbline::harness
