#include "harness/conform/conform.h"

#include <algorithm>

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
    protocol_ = harness::MakeProtocol(subject_);
    protocol_->Declare(arguments);
    arguments.Number("--seed", seed_, 0, INT64_MAX,
                     "For generated cases (default 1)");
    arguments.List("--regressions", "FOLDER", folders_,
                   "Also ask about the regression files in this folder");
    arguments.Duration("--timeout", options_.timeout,
                       "How long one reply may take (default 2s)");
    report_.Declare(arguments);
  }

  int Run() override {
    options_.subject = subject_;
    if (seed_) options_.seed = *seed_;
    const auto known = report_.ReadKnown(
        [&](std::string_view text) { return protocol_->VariantName(text); });
    options_.past_every_crash = report_.reads_known() || report_.writes_known();
    if (!report_.writes_known()) options_.known = known;
    options_.with_fixed_cases =
        report_.writes_known() ||
        std::any_of(known.begin(), known.end(),
                    [](const auto& each) { return each.fixed; });
    for (const std::string& folder : folders_) {
      for (const JsonView& file :
           harness::LoadUsersRegressions(folder, subject_))
        options_.regressions.push_back(file);
    }
    return report_.Deliver(known, harness::Conform(*protocol_, options_));
  }

 private:
  harness::ConformOptions options_;
  std::string subject_;
  std::vector<std::string> folders_;
  std::shared_ptr<targets::Protocol> protocol_;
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
