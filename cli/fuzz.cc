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

int Minimise(const harness::CampaignOptions& options, const std::string& root) {
  if (!Exists(options.folder + "/campaign.json")) {
    throw InputError("there is no campaign in " + Printable(options.folder));
  }
  harness::Progress progress;
  harness::CampaignFolder folder(options.folder, progress);
  Tally tally;
  for (const harness::Fuzzer& fuzzer : options.fuzzers) {
    if (fuzzer.engine != harness::Engine::kLibFuzzer) {
      throw InputError(
          "--minimise-into uses libFuzzer, whichever engine found the "
          "inputs");
    }
    const auto added = folder.MinimiseInto(fuzzer, root);
    ++(added ? tally.passed : tally.skipped);
    Print(Format(
        "{}: {}\n", Printable(fuzzer.Name()),
        added ? Counted(*added, "new seed") : "skipped, as it has no corpus"));
  }
  Print(tally.Footer(tally.Counts()));
  return tally.ExitStatus();
}

int Fuzz(CommandLine& arguments) {
  harness::CampaignOptions options{{}, "plumbline-campaign"};
  EngineOptions engine;
  std::vector<std::string> names;
  std::vector<std::string> planted;
  std::string minimise_into;
  bool list = false;
  ReportOptions report;
  arguments.List("TARGET", "TARGET", names,
                 "Targets, subjects, or your own kit-built fuzzer (default: "
                 "all targets)");
  engine.Declare(arguments);
  arguments.Duration("--time", options.seconds,
                     "How long this run takes (default 60s)");
  arguments.Text(
      "--dir", "FOLDER", options.folder,
      "The campaign to start or resume (default plumbline-campaign)");
  arguments.List("--planted", "BUG", planted,
                 "Fuzz this planted bug, to see a finding");
  arguments.Text(
      "--minimise-into", "ROOT", minimise_into,
      "Do not fuzz: add the campaign's coverage to the seeds in ROOT/corpus");
  arguments.Flag("--list", list, "List the targets");
  report.Declare(arguments);
  arguments.Parse();

  if (list) {
    for (const auto& entry : targets::AllTargets())
      Print(entry.target->name + "\n");
    return kAllWell;
  }
  if (!planted.empty() && !names.empty())
    throw InputError("--planted chooses its own target; name no other");
  options.fuzzers = planted.empty()
                        ? engine.Choose(names, harness::Sought::kRealBugs)
                        : engine.Choose(planted, harness::Sought::kPlantedBugs);
  if (!minimise_into.empty()) return Minimise(options, minimise_into);
  for (const char* own : {"/campaign.json", "/report.html"}) {
    if (!report.Writes(options.folder + own)) continue;
    throw InputError(Printable(options.folder + own) +
                     " is the campaign's own; choose another name");
  }
  options.jobs = engine.jobs();
  options.known =
      report.ReadKnown(arguments.words, harness::FindingVariantName);
  if (report.has_gate()) options.suite_seed = report.SuiteSeed();
  for (harness::Fuzzer& fuzzer : options.fuzzers)
    fuzzer.known_faults =
        harness::KnownFaultsOf(*fuzzer.target.subject, options.known);
  harness::Progress progress(std::max(5.0, options.seconds / 100));
  const harness::Ledger ledger = harness::RunCampaign(options, progress).ledger;
  progress.Clear();
  for (const harness::Conformance& suite : ledger.suites) {
    if (!report.json()) Print(suite.report.Text() + "\n");
  }
  Print(report.json() ? Dump(ledger.ToJson()) : ledger.Text(options.folder));
  report.WriteFiles(ledger.ToReport(), ledger.AllFindings());
  return ledger.Count().ExitStatus();
}

const Registered<Command> kFuzzCommand(
    {"fuzz", "Run or resume a fuzzing campaign",
     "plumbline fuzz linetable --time 20m --jobs 4\nplumbline fuzz ./my_fuzzer "
     "--time 60",
     Fuzz});

}  // namespace
}  // namespace plumbline::cli
