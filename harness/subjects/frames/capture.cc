#include "harness/subjects/frames/capture.h"

#include <elf.h>
#include <unistd.h>

#include <fstream>
#include <iterator>

#include "harness/subjects/frames/loaded_elf.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

using Kind = frames::ReaderError::Kind;

#ifdef __x86_64__
constexpr bool kOnX86 = true;
#else
constexpr bool kOnX86 = false;
#endif
constexpr double kSecondsOfAttempts = 2;
// The same bytes this many times in a row will not get better.
constexpr int kMostRepeats = 5;

void RequireThreads(const Attempt::Result& attempt,
                    const std::string& subject) {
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

void RequireSupport(const CaptureOptions& options, const frames::Layout& layout,
                    bool on_x86_64) {
  if (options.native && !on_x86_64)
    throw InputError("--native unwinds only x86-64");
  if (options.greenlets && layout.gc.size == 0)
    throw InputError(
        "--greenlets: a free-threaded Python keeps no list of its objects to "
        "find them in");
}

void WarnOfMissingFiles(frames::CoreDump& core) {
  for (const frames::Mapping& mapping : core.image().mappings()) {
    if (mapping.file_offset == 0 && core.FileOf(mapping).empty() &&
        StartsElf(core, mapping.start))
      PrintNote(
          Format("warning: {} is missing or has changed; give the same build "
                 "of it with --binary",
                 Printable(mapping.path)));
  }
}

// Of a thread that sleeps, the kernel tells the two registers that matter most.
void GuessRegisters(frames::KernelThread& thread) {
  std::ifstream file(Format("/proc/{}/syscall", thread.id));
  const std::vector<std::string> words(std::istream_iterator<std::string>(file),
                                       {});
  if (words.size() < 3) return;
  thread.registers.resize(kRegisterCount);
  thread.registers[kStackPointer] =
      std::stoull(words[words.size() - 2], nullptr, 16);
  thread.registers[kProgramCounter] = std::stoull(words.back(), nullptr, 16);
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

frames::Snapshot CaptureProcess(pid_t pid, const CaptureOptions& options) {
  frames::LiveProcess process(pid);
  const frames::Runtime runtime = RequireRuntime(process);
  frames::Recorder recorder(process, runtime);
  const frames::Layout layout = RequireLayout(recorder, runtime);

  RequireSupport(options, layout, kOnX86);
  frames::LiveProcess uncached(pid);
  std::optional<Unwinder> unwinder;
  if (options.native) {
    unwinder.emplace(
        uncached, process.Mappings(),
        [&](const frames::Mapping& each) { return process.FileOf(each); },
        options.debug_search);
  }

  Attempt::Result best;
  const double deadline = Now() + kSecondsOfAttempts;
  for (int repeats = 0; repeats < kMostRepeats && Now() < deadline;) {
    std::optional<Attempt> begun;
    const double start = Now();
    const auto take = [&](std::span<const frames::KernelThread> listed) {
      std::vector<frames::KernelThread> threads(listed.begin(), listed.end());
      for (frames::KernelThread& thread : threads) {
        if (options.native && thread.registers.empty()) GuessRegisters(thread);
      }
      frames::LiveProcess unrecorded(pid);
      begun.emplace(recorder, unrecorded, layout, runtime.address,
                    std::move(threads), options);
    };
    if (!options.pause) {
      take(process.Threads());
    } else if (const auto refusal = frames::WhileMostArePaused(pid, take)) {
      Throw(*refusal, refusal->kind == Kind::kCannotPause
                          ? "; --nonblocking reads it as it runs"
                          : "");
    }
    const double paused = Now() - start;
    Attempt::Result attempt = std::move(*begun).Finish(
        uncached, process.Threads(), unwinder ? &*unwinder : nullptr);
    repeats = attempt.snapshot == best.snapshot ? repeats + 1 : 0;
    if (attempt.faults <= best.faults) best = std::move(attempt);
    if (best.faults == 0) break;
    if (const auto closed = process.CheckAccess()) Throw(*closed);
    // Let it move on, and run for most of the time.
    const double rest = options.pause ? std::max(0.005, 3 * paused) : 0.0002;
    if (Now() + rest > deadline) break;
    usleep(static_cast<useconds_t>(1e6 * rest));
  }
  RequireThreads(best, Format("process {}", pid));
  return std::move(best.snapshot);
}

frames::Snapshot CaptureCore(const std::string& path,
                             const std::vector<std::string>& binaries,
                             const CaptureOptions& options) {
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
  const frames::CoreImage& image = core->image();
  RequireSupport(options, layout, image.machine() == EM_X86_64);
  std::optional<Unwinder> unwinder;
  if (options.native) {
    unwinder.emplace(
        *core, image.mappings(),
        [&](const frames::Mapping& each) { return core->FileOf(each); },
        options.debug_search);
  }
  Attempt::Result attempt =
      Attempt(recorder, *core, layout, core->runtime().address, image.threads(),
              options)
          .Finish(*core, {}, unwinder ? &*unwinder : nullptr);
  WarnOfMissingFiles(*core);
  if (shortfall && attempt.threads == 0) {
    throw InputError("no thread is in the part of the core that is left");
  }
  RequireThreads(attempt, "the process in " + Printable(path));
  return std::move(attempt.snapshot);
}

frames::Snapshot LoadSnapshot(const std::string& path) {
  std::string why_not;
  std::optional<frames::Snapshot> snapshot =
      frames::ParseSnapshot(AsBytes(ReadFile(path)), why_not);
  if (!snapshot) throw InputError(Printable(path) + ": " + why_not);
  return std::move(*snapshot);
}

}  // namespace plumbline::harness
