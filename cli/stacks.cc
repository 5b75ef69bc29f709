#include <algorithm>

#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "harness/process/scratch.h"
#include "harness/tools/stacks/capture.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

// A core is read in any order, which a pipe cannot be.
frames::Snapshot ReadCore(const std::string& core,
                          const std::vector<std::string>& binaries,
                          const harness::CaptureOptions& options) {
  if (RegularFileSize(core) || IsDirectory(core))
    return harness::CaptureCore(core, binaries, options);
  const std::string piped = ReadFile(core);
  const harness::ScratchFolder scratch;
  return harness::CaptureCore(scratch.Write("piped-core", piped), binaries,
                              options);
}

int Stacks(CommandLine& arguments) {
  std::optional<int64_t> pid;
  std::string core;
  std::string saved;
  std::string record;
  std::vector<std::string> binaries;
  harness::CaptureOptions options;
  bool nonblocking = false;
  bool json = false;
  double seconds = 0;
  arguments.Number("-p,--pid", pid, 1, INT32_MAX, "A running process");
  arguments.Text("--core", "FILE", core, "A core from the kernel or gcore")
      .Reads("core dump");
  arguments.Text("--snapshot", "FILE", saved, "A file from --record")
      .Reads("snapshot");
  arguments.Flag(
      "--nonblocking", nonblocking,
      "With --pid: never stop a thread, even if it will not hold still");
  arguments.Duration("--sample", seconds,
                     "With --pid: sample it for that long or until it ends, "
                     "with no pause, and print folded stacks");
  arguments.Flag("--native", options.native,
                 "Show native frames among the Python ones");
  arguments.Flag("--greenlets", options.greenlets, "Show parked greenlets too");
  harness::DeclareDebugSearch(arguments, options.debug_search);
  arguments
      .List("--binary", "PATH", binaries,
            "With --core: the executable or a library, or its folder, "
            "if it has moved")
      .Reads("binary");
  arguments
      .Text("--record", "FILE", record, "Save a snapshot of the objects read")
      .Writes("snapshot");
  arguments.Flag("--json", json, "Print JSON");
  harness::DeclareMaxMemory(arguments);
  arguments.Parse();

  if (pid.has_value() + !core.empty() + !saved.empty() != 1) {
    throw InputError("give one of --pid, --core and --snapshot");
  }
  if (nonblocking && !pid) throw InputError("--nonblocking needs --pid");
  if (!binaries.empty() && core.empty()) {
    throw InputError("--binary needs --core");
  }
  if (nonblocking && options.native)
    throw InputError(
        "--native may need to stop a thread, so it cannot go with "
        "--nonblocking");
  if (seconds > 0) {
    if (!pid || json || options.native || options.greenlets || !record.empty())
      throw InputError(
          "--sample needs --pid, and prints only folded Python stacks");
    const harness::FoldedSamples taken =
        harness::SampleProcess(static_cast<pid_t>(*pid), seconds);
    Print(taken.text);
    PrintNote(Format(
        "{}: {} with callers only, {} dropped", Counted(taken.stacks, "stack"),
        WithCommas(taken.callers_only), WithCommas(taken.dropped)));
    return taken.text.empty() ? kCouldNotRun : kAllWell;
  }
  options.pause = !nonblocking;
  const frames::Snapshot snapshot =
      pid ? harness::CaptureProcess(static_cast<pid_t>(*pid), options)
      : core.empty() ? harness::LoadSnapshot(saved)
                     : ReadCore(core, binaries, options);
  const harness::Details details =
      harness::FromAnnex(snapshot.annex, Printable(saved));
  if (options.native && !saved.empty() &&
      std::ranges::none_of(details.threads, [](const auto& each) {
        return each.second.native.has_value();
      }))
    throw InputError("--native: the snapshot was recorded without it");
  if (options.greenlets && !details.greenlets)
    throw InputError("--greenlets: the snapshot was recorded without it");
  // Printed first, so that a bad path for the record loses no sample.
  const bool whole = harness::PrintSample(snapshot, details, json);
  if (!record.empty()) {
    WriteFileAtomically(record, AsText(frames::Serialize(snapshot)));
  }
  return whole ? kAllWell : kFinding;
}

const Registered<Command> kStacksCommand(
    {"stacks", "Print the Python stacks of a process, a core or a snapshot",
     "plumbline stacks --pid 1234 --record bug.snapshot\n"
     "plumbline stacks --pid 1234 --native --greenlets\n"
     "plumbline stacks --snapshot bug.snapshot --json\n"
     "plumbline stacks --core core.1234 --binary ./python3.12",
     Stacks});

}  // namespace
}  // namespace plumbline::cli
