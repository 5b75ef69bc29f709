#include "harness/conform/conform.h"

#include "cli/command.h"
#include "cli/report_options.h"

namespace plumbline::cli {
namespace {

class Conform : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments
        .List("COMMAND", "COMMAND", options_.adapter,
              "The adapter to run, after --")
        .Require()
        .Reads("program");
    arguments.Text("--subject", "SUBJECT", subject_,
                   "What it implements (default linetable); with --help, it "
                   "shows that subject's options");
    subject_ = Peek("--subject").value_or("linetable");
    options_.subject = &harness::SubjectWithSuite(subject_);
    for (const harness::RealRuntime& each :
         Registered<harness::RealRuntime>::All()) {
      if (each.subject != subject_) continue;
      const auto take = [this, open = each.open](const std::string& given) {
        options_.real.push_back(open(given));
      };
      arguments.Add({each.option, each.value_name, each.help, take, true})
          .Reads("program");
    }
    options_.subject->suite->Declare(arguments, options_.declared);
    arguments.Number("--seed", seed_, 0, INT64_MAX,
                     "For generated cases (default 1)");
    arguments.List("--regressions", "FOLDER", folders_,
                   "Also ask about the regression files in this folder");
    arguments.Duration("--timeout", options_.timeout,
                       "How long one reply may take (default 2s)");
    report_.Declare(arguments);
  }

  int Run() override {
    const harness::KnownFailures& known =
        report_.ReadKnown(words, [&](std::string_view text) {
          return options_.subject->suite->VariantName(text);
        });
    options_.further_seed = seed_;
    options_.seed =
        report_.has_gate() ? report_.SuiteSeed() : seed_.value_or(1);
    if (report_.has_gate()) options_.known = &known;
    for (const std::string& folder : folders_) {
      for (const JsonView& file :
           harness::LoadUsersRegressions(folder, subject_))
        options_.regressions.push_back(file);
    }
    const auto [report, findings] = harness::Conform(options_);
    return report_.Publish(report, findings);
  }

 private:
  harness::ConformOptions options_;
  std::string subject_;
  std::vector<std::string> folders_;
  std::optional<int64_t> seed_;
  ReportOptions report_;
};

const Registered<CommandSpec> kConformCommand(
    {"conform",
     "Check the decoder, walker, symbolizer or merger that a command serves",
     "plumbline conform --previous-line -- python3 adapter.py\n"
     "plumbline conform --subject pclntab -- ./adapter\n"
     "plumbline conform -- plumbline adapter --planted inclusive_range_end",
     Make<Conform>});

}  // namespace
}  // namespace plumbline::cli
