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
        .Require();
    arguments.List("--python", "PYTHON", pythons_,
                   "Also ask about this interpreter's whole standard library");
    arguments.Text("--versions", "LIST", versions_,
                   "The versions that it must support: 2.7,3.8-3.10 or 3.11+");
    for (const auto& flag : targets::linetable::ConventionFlags()) {
      arguments.Flag(flag.name, options_.conventions.*flag.member, flag.help);
    }
    arguments.Number("--max-table-size", max_table_size_, 0, INT64_MAX,
                     "Do not ask about tables of more bytes than this");
    arguments.Number("--seed", seed_, 0, INT64_MAX,
                     "For generated tables (default 1)");
    arguments.Duration("--timeout", options_.timeout,
                       "How long one reply may take (default 2s)");
    report_.Declare(arguments);
  }

  int Run() override {
    if (!versions_.empty()) {
      options_.conventions.versions =
          targets::linetable::ParseVersions(versions_);
    }
    if (max_table_size_) options_.conventions.max_table_size = *max_table_size_;
    if (seed_) options_.seed = *seed_;
    if (!pythons_.empty()) options_.pythons = harness::ChoosePythons(pythons_);
    return report_.Deliver([&] { return harness::Conform(options_); });
  }

 private:
  harness::ConformOptions options_;
  std::vector<std::string> pythons_;
  std::string versions_;
  std::optional<int64_t> max_table_size_;
  std::optional<int64_t> seed_;
  ReportOptions report_;
};

const Registered<CommandSpec> kCommand(
    {"conform", "Check the line-table decoder that a command serves",
     "plumbline conform --previous-line -- python3 adapter.py\n"
     "plumbline conform -- plumbline adapter --planted inclusive_range_end",
     Make<Conform>});

}  // namespace
}  // namespace plumbline::cli
