#include "cli/command.h"
#include "cli/engine_options.h"
#include "cli/report_options.h"
#include "harness/fuzz/campaign.h"
#include "harness/fuzz/campaign_folder.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

class Fuzz : public Command {
 public:
  void Declare(Arguments& arguments) override {
    arguments.List("TARGET", "TARGET", names_,
                   "Targets, subjects, or your own kit-built fuzzer (default: "
                   "all targets)");
    engine_.Declare(arguments);
    arguments.Duration("--time", options_.seconds,
                       "How long this run takes (default 60s)");
    arguments.Text(
        "--dir", "FOLDER", options_.folder,
        "The campaign to start or resume (default plumbline-campaign)");
    arguments.List("--planted", "BUG", planted_,
                   "Fuzz this planted bug, to see a finding");
    arguments.Text(
        "--minimise-into", "ROOT", minimise_into_,
        "Do not fuzz: add the campaign's coverage to the seeds in ROOT/corpus");
    arguments.Flag("--list", list_, "List the targets");
    report_.Declare(arguments);
  }

  int Run() override {
    if (list_) {
      for (const auto& entry : targets::AllTargets())
        Print(entry.target->name + "\n");
      return kAllWell;
    }
    if (!planted_.empty() && !names_.empty())
      throw InputError("--planted chooses its own target; name no other");
    options_.fuzzers =
        planted_.empty()
            ? engine_.Choose(names_, harness::Sought::kRealBugs)
            : engine_.Choose(planted_, harness::Sought::kPlantedBugs);
    if (!minimise_into_.empty()) return Minimise();
    for (const char* own : {"/campaign.json", "/report.html"}) {
      if (!report_.Writes(options_.folder + own)) continue;
      throw InputError(Printable(options_.folder + own) +
                       " is the campaign's own; choose another name");
    }
    options_.jobs = engine_.jobs();
    options_.known = report_.ReadKnown(words, harness::FindingVariantName);
    if (report_.has_gate()) options_.suite_seed = report_.SuiteSeed();
    for (harness::Fuzzer& fuzzer : options_.fuzzers)
      fuzzer.known_faults =
          harness::KnownFaultsOf(*fuzzer.target.subject, options_.known);
    harness::Progress progress(std::max(5.0, options_.seconds / 100));
    const harness::Ledger ledger =
        harness::RunCampaign(options_, progress).ledger;
    progress.Clear();
    for (const harness::Conformance& suite : ledger.suites) {
      if (!report_.json()) Print(suite.report.Text() + "\n");
    }
    Print(report_.json() ? Dump(ledger.ToJson())
                         : ledger.Text(options_.folder));
    report_.WriteFiles(ledger.ToReport(), ledger.AllFindings());
    return ledger.Count().ExitStatus();
  }

 private:
  int Minimise() {
    if (!Exists(options_.folder + "/campaign.json")) {
      throw InputError("there is no campaign in " + Printable(options_.folder));
    }
    harness::Progress progress;
    harness::CampaignFolder folder(options_.folder, progress);
    Tally tally;
    for (const harness::Fuzzer& fuzzer : options_.fuzzers) {
      if (fuzzer.engine != harness::Engine::kLibFuzzer) {
        throw InputError(
            "--minimise-into uses libFuzzer, whichever engine found the "
            "inputs");
      }
      const auto added = folder.MinimiseInto(fuzzer, minimise_into_);
      ++(added ? tally.passed : tally.skipped);
      Print(Format("{}: {}\n", Printable(fuzzer.Name()),
                   added ? Counted(*added, "new seed")
                         : "skipped, as it has no corpus"));
    }
    Print(tally.Footer(tally.Counts()));
    return tally.ExitStatus();
  }

  harness::CampaignOptions options_{{}, "plumbline-campaign"};
  EngineOptions engine_;
  std::vector<std::string> names_;
  std::vector<std::string> planted_;
  std::string minimise_into_;
  bool list_ = false;
  ReportOptions report_;
};

const Registered<CommandSpec> kFuzzCommand(
    {"fuzz", "Run or resume a fuzzing campaign",
     "plumbline fuzz linetable --time 20m --jobs 4\nplumbline fuzz ./my_fuzzer "
     "--time 60",
     Make<Fuzz>});

}  // namespace
}  // namespace plumbline::cli
