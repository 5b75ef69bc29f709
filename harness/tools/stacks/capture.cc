#include "harness/tools/stacks/capture.h"

#include <elf.h>

#include "harness/tools/stacks/loaded_elf.h"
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

frames::Layout RequireLayout(frames::Memory& memory,
                             const frames::Runtime& runtime) {
  std::string why_not;
  const std::optional<frames::Layout> layout =
      frames::LayoutOf(memory, runtime, why_not);
  if (!layout) throw InputError(why_not);
  return *layout;
}

void RequireSupport(const CaptureOptions& options, bool on_x86_64) {
  if (options.native && !on_x86_64)
    throw InputError("--native unwinds only x86-64");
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

}  // namespace

void Throw(const frames::ReaderError& error, std::string_view advice) {
  const std::string message = Printable(error.message) + std::string(advice);
  if (error.kind == Kind::kNoPermission) throw Unavailable(message);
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
  RequireSupport(options, kOnX86);
  frames::LiveProcess process(pid);
  frames::LiveProcess paged(pid);
  const frames::Runtime runtime = RequireRuntime(process);
  const auto heap = [&] {
    auto regions = process.Heap();
    if (!regions) throw InputError(Format("cannot read /proc/{}/pagemap", pid));
    return std::move(*regions);
  };
  frames::Snapshot snapshot = TakeSample(
      {.name = Format("process {}", pid),
       .live = true,
       .python = {runtime, RequireLayout(process, runtime)},
       .memory = process,
       .paged = paged,
       .threads = [&](auto known) { return process.Threads(known); },
       .heap = heap,
       .mappings = process.Mappings(),
       .file_of = [&](const auto& each) { return process.FileOf(each); }},
      options);
  if (const auto closed = process.CheckAccess()) Throw(*closed);
  return snapshot;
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
  const frames::CoreImage& image = core->image();
  RequireSupport(options, image.machine() == EM_X86_64);
  const Interpreter python = {core->runtime(),
                              RequireLayout(*core, core->runtime())};
  WarnOfMissingFiles(*core);
  if (shortfall && python.NewWalker().Walk(*core).threads.empty())
    throw InputError("no thread is in the part of the core that is left");
  if (shortfall && options.greenlets)
    throw InputError("--greenlets needs the whole core");
  return TakeSample(
      {.name = "the process in " + Printable(path),
       .python = python,
       .memory = *core,
       .paged = *core,
       .threads = [&](auto /*known*/) { return image.threads(); },
       .heap = [&] { return image.Heap(); },
       .mappings = image.mappings(),
       .file_of = [&](const auto& each) { return core->FileOf(each); }},
      options);
}

frames::Snapshot LoadSnapshot(const std::string& path) {
  std::string why_not;
  std::optional<frames::Snapshot> snapshot =
      frames::ParseSnapshot(AsBytes(ReadFile(path)), why_not);
  if (!snapshot) throw InputError(Printable(path) + ": " + why_not);
  return std::move(*snapshot);
}

}  // namespace plumbline::harness
