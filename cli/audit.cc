#include "harness/tools/audit/audit.h"

#include "cli/command.h"
#include "cli/report_options.h"
#include "harness/formats/profile_files.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::cli {
namespace {

int Audit(CommandLine& arguments) {
  harness::AuditOptions options;
  ReportOptions report;
  arguments
      .Text("PROFILE", "PROFILE", options.path,
            "A profile, in any format that merge reads; - is standard input")
      .Require()
      .Reads("profile");
  harness::DeclareBinary(
      arguments, options.binary,
      "Compare every Location with this ELF file's Go table or DWARF");
  arguments.Flag("--strict", options.strict, "Exit with 1 on a warning too");
  const std::string kinds =
      Join(Map(harness::kAuditCauses, &harness::AuditCauseInfo::key), ", ");
  const auto ignore = [&, kinds](const std::string& given) {
    for (const std::string_view key : Split(given, ",")) {
      const harness::AuditCauseInfo* kind = harness::FindCause(key);
      if (kind == nullptr)
        throw InputError(
            Format("--ignore: '{}' is not one of {}", Excerpt(key), kinds));
      options.ignored.insert(kind->cause);
    }
  };
  arguments.Add({"--ignore", "KIND",
                 "Leave out findings of this kind: " + kinds, ignore, true});
  harness::DeclareProfileLimits(arguments, options.limits);
  report.Declare(arguments);
  arguments.Parse();

  const harness::KnownFailures& known = report.ReadKnown(
      arguments.words,
      [](std::string_view key) {
        return std::string(harness::FindCause(key) != nullptr ? key : "");
      },
      "a kind of finding and a place, such as 'split main.work:12'");
  harness::Audit audit = harness::AuditProfile(options);
  const harness::Findings findings = audit.Judge(known, report.has_gate());
  report.json() ? audit.PrintAsJson() : Print(audit.Text());
  report.WriteFiles(audit.report, findings);
  return audit.Count().ExitStatus();
}

const Registered<Command> kAuditCommand(
    {"audit",
     "Check a pprof profile's structure, names, lines and inlined frames",
     "plumbline audit cpu.pb.gz\nplumbline audit cpu.pb.gz --binary ./server",
     Audit});

}  // namespace
}  // namespace plumbline::cli
