// Brings a campaign's stored findings up to date with today's fuzzer.
#include "harness/fuzz/campaign_folder.h"

#include <algorithm>

#include "support/files.h"
#include "support/format.h"
#include "targets/conformance/suite.h"

namespace plumbline::harness {
namespace {

// Some bugs show only now and then.
constexpr int kReplaysToBeFixed = 10;

bool AnotherHas(const std::string& cause, const CampaignFinding& finding,
                const Ledger& ledger) {
  return std::ranges::any_of(
      ledger.findings, [&](const CampaignFinding& other) {
        return &other != &finding && !other.fixed && !other.missing &&
               other.group == finding.group && other.cause == cause;
      });
}

// Such a name comes and goes with the known-failures file.
bool NamesAFault(const std::string& id, const Fuzzer& fuzzer) {
  return fuzzer.users && IsAmong(id, Map(PlantableIn(*fuzzer.target.subject),
                                         &targets::PlantedBug::name));
}

std::optional<Crash> StillFails(const Fuzzer& fuzzer, const std::string& input,
                                const CampaignFinding& finding,
                                const Ledger& ledger) {
  Replayer replayer(fuzzer);
  for (int left = finding.fixed ? 1 : kReplaysToBeFixed; left > 0; --left) {
    const std::vector<Crash> causes = replayer.Causes(input);
    const auto own = std::ranges::find(causes, finding.cause, &Crash::cause);
    if (own != causes.end()) return *own;
    for (const Crash& crash : causes) {
      // Its own cause may lie behind one that ends the process, or be this one
      // by another name.
      const bool hides = crash.kind != Crash::kCheck ||
                         NamesAFault(finding.id, fuzzer) ||
                         NamesAFault(fuzzer.IdOf(crash), fuzzer);
      if (!AnotherHas(crash.cause, finding, ledger) ||
          (hides && !finding.fixed))
        return crash;
    }
  }
  return std::nullopt;
}

}  // namespace

void ReviewFindings(const Fuzzer& fuzzer, const std::string& folder,
                    Ledger& ledger) {
  std::vector<ptrdiff_t> renamed;
  for (CampaignFinding& finding : ledger.findings) {
    const std::string file = folder + "/" + finding.input;
    if (finding.fuzzer != fuzzer.Name() || !Exists(file)) continue;
    // Another program of the same name says nothing of it. One that moved does.
    if (finding.users_fuzzer != fuzzer.program && Exists(finding.users_fuzzer))
      continue;
    if (finding.cause == kFlakyCause && !finding.fixed) {
      if (finding.build.empty()) finding.build = fuzzer.Build();
      if (finding.build == fuzzer.Build()) continue;
    }
    const std::string input = ReadFile(file);
    Fuzzer as_found = fuzzer;
    as_found.conventions = finding.conventions.value_or(fuzzer.conventions);
    const std::optional<Crash> crash =
        StillFails(as_found, input, finding, ledger);
    finding.reviewed = true;
    finding.fixed = !crash;
    if (!crash) continue;
    if (crash->cause != finding.cause && finding.conventions)
      renamed.insert(renamed.begin(), &finding - ledger.findings.data());
    DescribeFailure(as_found, {input, *crash}, file, finding);
    if (as_found.conventions == fuzzer.conventions) continue;
    ledger.notes.push_back(
        Format("'{}' was replayed under the conventions that found it ({}), "
               "and stays open.",
               finding.cause,
               as_found.conventions.empty() ? "none" : as_found.conventions));
  }
  // One that has become another's duplicate leaves only its input.
  for (const ptrdiff_t index : renamed) {
    const auto finding = ledger.findings.begin() + index;
    if (AnotherHas(finding->cause, *finding, ledger))
      ledger.findings.erase(finding);
  }
}

std::string VariantOfFinding(const Fuzzer& fuzzer,
                             const FailingInput& failing) {
  return fuzzer.users && failing.crash.kind != Crash::kCheck
             ? kAnyVariant
             : fuzzer.VariantOf(failing.bytes);
}

void DescribeFailure(const Fuzzer& fuzzer, const FailingInput& failing,
                     const std::string& file, CampaignFinding& finding) {
  finding.cause = failing.crash.cause;
  finding.report = failing.crash.report;
  finding.command = fuzzer.ReproCommand(file, fuzzer.IdOf(failing.crash));
  finding.users_fuzzer = fuzzer.users ? fuzzer.program : "";
  finding.id = fuzzer.IdOf(failing.crash);
  // The inputs that were set aside will show the other variants again.
  finding.variants = {VariantOfFinding(fuzzer, failing)};
  finding.conventions = fuzzer.conventions;
}

}  // namespace plumbline::harness
