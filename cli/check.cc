#include "harness/check/check.h"

#include "cli/command.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

int Check(CommandLine& arguments) {
  harness::CheckOptions options;
  bool json = false;
  arguments.Duration("--time", options.seconds,
                     "About how long to take (default 50s); every check "
                     "still runs, which can take 30s");
  arguments.List("--python", "PYTHON", options.pythons,
                 "A version or an interpreter's path (default: all found)");
  arguments.Flag("--full", options.full,
                 "Sweep whole standard libraries, however long it takes");
  arguments.List(
      "--only", "STEP", options.only,
      "Run only these steps: " + Join(harness::CheckStepNames(), ", "));
  arguments.Flag("--json", json, "Print JSON");
  arguments.Parse();

  const harness::CheckReport report = harness::RunCheck(options);
  Print(json ? Dump(report.ToJson()) : report.Text());
  return report.Count().ExitStatus();
}

const Registered<Command> kCheckCommand(
    {"check", "Check our decoders against vectors, real runtimes and fuzzers",
     "plumbline check\nplumbline check --python 3.12 --full --only stdlib",
     Check});

}  // namespace
}  // namespace plumbline::cli
