#include "harness/check/step.h"
#include "harness/fuzz/campaign.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

CheckRow RowOf(const targets::Subject& subject, const Ledger& ledger) {
  CheckRow row{Format("fuzzing: {}, {}", subject.name,
                      Counted(subject.targets.size(), "target")),
               "the model, ASan, UBSan", 0, "input"};
  for (const targets::Target& target : subject.targets) {
    row.count += ledger.executed.at(target.name);
  }
  for (const CampaignFinding& finding : ledger.findings) {
    if (finding.group != subject.name) continue;
    row.failures.insert(
        row.failures.begin(),
        Format("{}\n{}{}", finding.cause, finding.meaning, finding.command));
  }
  return row;
}

void FuzzEveryTarget(CheckContext& context) {
  CampaignOptions options{{}, "", context.deadline - Now(), CoreCount()};
  for (const targets::SubjectTarget& target : targets::AllTargets()) {
    options.fuzzers.push_back(OurFuzzer(target, Engine::kLibFuzzer, ""));
    if (IsExecutable(options.fuzzers.back().program)) continue;
    context.rows.push_back(
        {.what = "fuzzing: " + Counted(targets::AllTargets().size(), "target"),
         .against = "the model, ASan, UBSan",
         .skipped = "the fuzzers are absent; building them needs clang with "
                    "libFuzzer"});
    return;
  }
  ScratchFolder scratch;
  options.folder = scratch.path();
  const CampaignResult result = RunCampaign(options, context.progress);
  if (result.interrupted_by != 0) throw Interrupted{result.interrupted_by};
  if (!result.ledger.Count().ok()) scratch.Keep();
  for (const targets::Subject* subject : targets::Subjects()) {
    context.rows.push_back(RowOf(*subject, result.ledger));
  }
  const std::vector<std::string> not_run = result.ledger.NotRun();
  if (!not_run.empty()) throw InputError(Join(not_run, "\n"));
}

const Registered<CheckStep> kFuzzStep({"fuzz", 90, 5, FuzzEveryTarget});

}  // namespace
}  // namespace plumbline::harness
