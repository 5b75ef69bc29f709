#include <algorithm>

#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "harness/process/scratch.h"
#include "harness/tools/stacks/capture.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

class Stacks : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Number("-p,--pid", pid_, 1, INT32_MAX, "A running process");
    arguments.Text("--core", "FILE", core_, "A core from the kernel or gcore")
        .Reads("core dump");
    arguments.Text("--snapshot", "FILE", snapshot_, "A file from --record")
        .Reads("snapshot");
    arguments.Flag(
        "--nonblocking", nonblocking_,
        "With --pid: never stop a thread, even if it will not hold still");
    arguments.Flag("--native", options_.native,
                   "Show native frames among the Python ones");
    arguments.Flag("--greenlets", options_.greenlets,
                   "Show parked greenlets too");
    harness::DeclareDebugSearch(arguments, options_.debug_search);
    arguments
        .List("--binary", "PATH", binaries_,
              "With --core: the executable or a library, or its folder, "
              "if it has moved")
        .Reads("binary");
    arguments
        .Text("--record", "FILE", record_,
              "Save a snapshot of the objects read")
        .Writes("snapshot");
    arguments.Flag("--json", json_, "Print JSON");
    harness::DeclareMaxMemory(arguments);
  }

  int Run() override {
    const frames::Snapshot snapshot = Capture();
    const harness::Details details =
        harness::FromAnnex(snapshot.annex, Printable(snapshot_));
    if (options_.native && !snapshot_.empty() &&
        std::none_of(details.threads.begin(), details.threads.end(),
                     [](const auto& each) { return each.second.native; }))
      throw InputError("--native: the snapshot was recorded without it");
    if (options_.greenlets && !details.greenlets)
      throw InputError("--greenlets: the snapshot was recorded without it");
    // Printed first, so that a bad path for the record loses no sample.
    const bool whole = harness::PrintSample(snapshot, details, json_);
    if (!record_.empty()) {
      WriteFileAtomically(record_, AsText(frames::Serialize(snapshot)));
    }
    return whole ? kAllWell : kFinding;
  }

 private:
  frames::Snapshot Capture() {
    if (pid_.has_value() + !core_.empty() + !snapshot_.empty() != 1) {
      throw InputError("give one of --pid, --core and --snapshot");
    }
    if (nonblocking_ && !pid_) throw InputError("--nonblocking needs --pid");
    if (!binaries_.empty() && core_.empty()) {
      throw InputError("--binary needs --core");
    }
    if (nonblocking_ && options_.native)
      throw InputError(
          "--native may need to stop a thread, so it cannot go with "
          "--nonblocking");
    options_.pause = !nonblocking_;
    if (pid_) {
      return harness::CaptureProcess(static_cast<pid_t>(*pid_), options_);
    }
    harness::EnforceMemoryLimit();
    if (core_.empty()) return harness::LoadSnapshot(snapshot_);
    if (!RegularFileSize(core_) && !IsDirectory(core_)) {
      // A core is read in any order, which a pipe cannot be.
      const std::string core = ReadFile(core_);
      const harness::ScratchFolder scratch;
      return harness::CaptureCore(scratch.Write("piped-core", core), binaries_,
                                  options_);
    }
    return harness::CaptureCore(core_, binaries_, options_);
  }

  std::optional<int64_t> pid_;
  std::string core_;
  std::string snapshot_;
  std::string record_;
  std::vector<std::string> binaries_;
  harness::CaptureOptions options_;
  bool nonblocking_ = false;
  bool json_ = false;
};

const Registered<CommandSpec> kStacksCommand(
    {"stacks", "Print the Python stacks of a process, a core or a snapshot",
     "plumbline stacks --pid 1234 --record bug.snapshot\n"
     "plumbline stacks --pid 1234 --native --greenlets\n"
     "plumbline stacks --snapshot bug.snapshot --json\n"
     "plumbline stacks --core core.1234 --binary ./python3.12",
     Make<Stacks>});

}  // namespace
}  // namespace plumbline::cli
