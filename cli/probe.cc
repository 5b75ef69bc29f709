#include "harness/probe/probe.h"

#include "cli/command.h"
#include "cli/report_options.h"
#include "support/python_version.h"

namespace plumbline::cli {
namespace {

class Probe : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .List("PROFILER", "PROFILER", words_,
              "py-spy, pystack, austin, cpython or plumbline, by name or path; "
              "or any command with {pid} in it that prints collapsed stacks or "
              "our JSON")
        .Require()
        .Reads("program");
    arguments.List("--python", "PYTHON", pythons_,
                   "A version or an interpreter's path (default: all found)");
    arguments.Flag("--native", native_,
                   "Have py-spy merge native frames into its stacks");
    arguments.List("--only", "NAME", only_,
                   "Run only these programs: the part of a failure's id after "
                   "the dot");
    arguments.Duration(
        "--timeout", timeout_,
        "How long one run of the profiler may take (default 20s)");
    report_.Declare(arguments);
  }

  int Run() override {
    const harness::Profiler profiler(words_, native_, timeout_);
    const auto known = report_.ReadKnown(PythonBuildName);
    return report_.Deliver(
        known,
        harness::Probe(profiler, harness::ChoosePythons(pythons_), only_));
  }

 private:
  std::vector<std::string> words_;
  std::vector<std::string> pythons_;
  std::vector<std::string> only_;
  bool native_ = false;
  double timeout_ = 20;
  ReportOptions report_;
};

const Registered<CommandSpec> kProbeCommand(
    {"probe", "Check an installed profiler against programs of ours",
     "plumbline probe py-spy --python 3.12\n"
     "plumbline probe --python 3.12 -- my-profiler --collapsed {pid}",
     Make<Probe>});

}  // namespace
}  // namespace plumbline::cli
