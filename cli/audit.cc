#include "harness/subjects/pprof/audit.h"

#include "cli/command.h"
#include "harness/process/memory_limit.h"
#include "harness/subjects/pprof/profile_files.h"
#include "support/format.h"

namespace plumbline::cli {
namespace {

class Audit : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .Text("PROFILE", "PROFILE", profile_,
              "A pprof profile, gzipped or plain; - is standard input")
        .Require()
        .Reads("profile");
    harness::DeclareBinary(
        arguments, binary_,
        "Compare every Location with this ELF file's Go table or DWARF");
    arguments.Flag("--strict", strict_, "Exit with 1 on a warning too");
    harness::DeclareProfileLimits(arguments, limits_);
    arguments.Flag("--json", json_, "Print JSON");
  }

  int Run() override {
    harness::EnforceMemoryLimit();
    harness::Audit audit = harness::AuditProfile(profile_, binary_, limits_);
    audit.strict = strict_;
    json_ ? audit.PrintAsJson() : Print(audit.Text());
    return audit.Count().ExitStatus();
  }

 private:
  std::string profile_;
  std::string binary_;
  pprof::Limits limits_;
  bool strict_ = false;
  bool json_ = false;
};

const Registered<CommandSpec> kAuditCommand(
    {"audit", "Check a pprof profile's structure and its inlined frames",
     "plumbline audit cpu.pb.gz\nplumbline audit cpu.pb.gz --binary ./server",
     Make<Audit>});

}  // namespace
}  // namespace plumbline::cli
