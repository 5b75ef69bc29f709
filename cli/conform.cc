#include "harness/conform/conform.h"

#include "cli/command.h"
#include "cli/report_options.h"

namespace plumbline::cli {
namespace {

int Conform(CommandLine& arguments) {
  harness::ConformOptions options;
  std::string subject;
  std::vector<std::string> folders;
  std::optional<int64_t> seed;
  ReportOptions report;
  arguments
      .List("COMMAND", "COMMAND", options.adapter,
            "The adapter to run, after --")
      .Require()
      .Reads("program");
  arguments.Text("--subject", "SUBJECT", subject,
                 "What it implements (default linetable); with --help, it "
                 "shows that subject's options");
  subject = arguments.Peek("--subject").value_or("linetable");
  options.subject = &harness::SubjectWithSuite(subject);
  for (const harness::RealRuntime& each :
       Registered<harness::RealRuntime>::All()) {
    if (each.subject != subject) continue;
    const auto take = [&, open = each.open](const std::string& given) {
      options.real.push_back(open(given));
    };
    arguments.Add({each.option, each.value_name, each.help, take, true})
        .Reads("program");
  }
  options.subject->suite->Declare(arguments, options.declared);
  arguments.Number("--seed", seed, 0, INT64_MAX,
                   "For generated cases (default 1)");
  arguments.Duration("--time", options.seconds,
                     "Then go on with fresh generated cases for this long");
  if (options.subject->load_regression) {
    arguments.List("--regressions", "FOLDER", folders,
                   "Also ask about the regression files in this folder");
  }
  arguments.Duration("--timeout", options.timeout,
                     "How long one reply may take (default 2s)");
  report.Declare(arguments);
  arguments.Parse();

  const harness::KnownFailures& known =
      report.ReadKnown(arguments.words, [&](std::string_view text) {
        return options.subject->suite->VariantName(text);
      });
  options.further_seed = seed;
  options.seed = report.has_gate() ? report.SuiteSeed() : seed.value_or(1);
  if (report.has_gate()) options.known = &known;
  options.only_gates = !report.writes_known();
  for (const std::string& folder : folders) {
    for (const JsonView& file : harness::LoadUsersRegressions(folder, subject))
      options.regressions.push_back(file);
  }
  const harness::Conformance result = harness::Conform(options);
  return report.Publish(result.report, result.findings);
}

const Registered<Command> kConformCommand(
    {"conform",
     "Check the decoder, walker, symbolizer or merger that a command serves",
     "plumbline conform --previous-line -- python3 adapter.py\n"
     "plumbline conform --subject pclntab -- ./adapter\n"
     "plumbline conform -- plumbline adapter --planted inclusive_range_end",
     Conform});

}  // namespace
}  // namespace plumbline::cli
