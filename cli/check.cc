#include "harness/check/check.h"

#include "cli/command.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

class Check : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.Duration("--time", options_.seconds,
                       "About how long to take (default 50s); every check "
                       "still runs, which can take 30s");
    arguments.List("--python", "PYTHON", options_.pythons,
                   "A version or an interpreter's path (default: all found)");
    arguments.Flag("--full", options_.full,
                   "Sweep whole standard libraries, however long it takes");
    arguments.List(
        "--only", "STEP", options_.only,
        "Run only these steps: " + Join(harness::CheckStepNames(), ", "));
    arguments.Flag("--json", json_, "Print JSON");
  }

  int Run() override {
    const harness::CheckReport report = harness::RunCheck(options_);
    Print(json_ ? Dump(report.ToJson()) : report.Text());
    return report.Count().ExitStatus();
  }

 private:
  harness::CheckOptions options_;
  bool json_ = false;
};

const Registered<CommandSpec> kCheckCommand(
    {"check", "Check our decoders against vectors, real runtimes and fuzzers",
     "plumbline check\nplumbline check --python 3.12 --full --only stdlib",
     Make<Check>});

}  // namespace
}  // namespace plumbline::cli
