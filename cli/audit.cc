#include "harness/subjects/pprof/audit.h"

#include "cli/command.h"
#include "harness/subjects/pprof/profile_files.h"
#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

class Audit : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .Text("PROFILE", "PROFILE", profile_,
              "A pprof profile, gzipped or plain; - is standard input")
        .Require();
    // An unset shell variable must not turn the comparison off.
    arguments
        .Text("--binary", "EXE", binary_,
              "Compare every Location with this ELF file's DWARF")
        .take = [this](const std::string& path) {
      if (path.empty()) throw InputError("--binary: the path is empty");
      binary_ = path;
    };
    arguments.Flag("--strict", strict_, "Exit with 1 on a warning too");
    arguments.Text("--max-size", "SIZE", max_size_, harness::kMaxSizeHelp);
    arguments.Flag("--json", json_, "Print JSON");
  }

  int Run() override {
    const harness::Audit audit = harness::AuditProfile(
        profile_, binary_, harness::ParseProfileLimits(max_size_));
    Print(json_ ? Dump(audit.ToJson()) : audit.Text());
    return audit.HasFindings() || (strict_ && audit.HasWarnings()) ? kFinding
                                                                   : kAllWell;
  }

 private:
  std::string profile_;
  std::string binary_;
  std::string max_size_;
  bool strict_ = false;
  bool json_ = false;
};

const Registered<CommandSpec> kCommand(
    {"audit", "Check a pprof profile's structure and its inlined frames",
     "plumbline audit cpu.pb.gz\nplumbline audit cpu.pb.gz --binary ./server",
     Make<Audit>});

}  // namespace
}  // namespace plumbline::cli
