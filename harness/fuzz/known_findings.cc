// A campaign's findings against a known-failures file.
#include <algorithm>

#include "harness/fuzz/ledger.h"
#include "support/format.h"
#include "targets/engine/protocol.h"

namespace plumbline::harness {
namespace {

std::string BareId(const KnownFailure& entry) {
  return entry.id.substr(entry.id.starts_with(kFuzzPrefix) ? kFuzzPrefix.size()
                                                           : 0);
}

// A count in the entry is one of `conform`'s answers, and means nothing here.
bool Lists(const KnownFailure& entry, const std::string& id,
           const std::string& variant) {
  return BareId(entry) == id &&
         (entry.variant == variant || entry.variant == kAnyVariant ||
          variant == kAnyVariant);
}

enum class Fate : uint8_t { kSeen, kFixed, kNotSeen };

// Not finding a failure proves little. A stored input that now passes does.
Fate FateOf(const KnownFailure& entry, const Ledger& ledger) {
  Fate fate = Fate::kNotSeen;
  for (const CampaignFinding& finding : ledger.findings) {
    for (const std::string& variant : finding.variants) {
      if (!Lists(entry, finding.id, variant)) continue;
      if (!finding.fixed) return Fate::kSeen;
      if (finding.reviewed) fate = Fate::kFixed;
    }
  }
  return fate;
}

FailureGroup FailuresOf(const CampaignFinding& finding, const Ledger& ledger) {
  FailureGroup group{{std::string(kFuzzPrefix) + finding.id, finding.cause}};
  for (const std::string& variant : finding.variants)
    group.Count(variant).known = ledger.IsKnown(finding.id, variant);
  group.example = {{"fuzzer", finding.fuzzer},
                   {"input", finding.meaning},
                   {"report", finding.report},
                   {"repeat", finding.command}};
  return group;
}

}  // namespace

bool Ledger::IsKnown(const std::string& id, const std::string& variant) const {
  return std::any_of(
      known.begin(), known.end(),
      [&](const KnownFailure& entry) { return Lists(entry, id, variant); });
}

bool Ledger::IsKnown(const CampaignFinding& finding) const {
  return std::all_of(
      finding.variants.begin(), finding.variants.end(),
      [&](const std::string& variant) { return IsKnown(finding.id, variant); });
}

std::vector<KnownFailure> Ledger::KnownToKeep() const {
  std::vector<KnownFailure> kept = known;
  std::erase_if(kept, [&](const KnownFailure& entry) {
    const Fate fate = FateOf(entry, *this);
    return fate == Fate::kFixed ||
           (fate == Fate::kSeen && entry.id.starts_with(kFuzzPrefix));
  });
  return kept;
}

Report Ledger::ToReport() const {
  Report report{
      .command = "fuzz", .unit = "input", .runtime = "Target", .notes = notes};
  std::vector<std::string> names;
  for (const auto& [name, count] : executed) {
    names.push_back(name);
    if (count > 0) report.rows.push_back({name, VersionRow::kRan, count});
  }
  report.subject = Join(names, " ");
  for (const std::string& reason : NotRun())
    report.rows.push_back({reason, VersionRow::kCouldNotRun});
  for (const auto& [name, causes] : starved)
    report.rows.push_back(
        {name + ": the code behind its crashes", VersionRow::kSkipped});
  bool any_known = false;
  for (const CampaignFinding& finding : findings) {
    if (finding.fixed || finding.missing) continue;
    report.groups.push_back(FailuresOf(finding, *this));
    any_known = any_known || IsKnown(finding);
  }
  size_t not_seen = 0;
  for (const KnownFailure& entry : known) {
    const Fate fate = FateOf(entry, *this);
    not_seen += fate == Fate::kNotSeen && entry.id != kAnswersId ? 1 : 0;
    if (fate == Fate::kFixed)
      report.unexpected_passes.push_back(entry.variant + " " + entry.id);
  }
  if (any_known) {
    report.notes.emplace_back(
        "Fuzzing does not count failures, so a new bug with a known one's "
        "symptom and version, or kind and place, is taken for it.");
  }
  if (not_seen > 0) {
    report.notes.push_back(
        "Not seen, which does not show that they are fixed: " +
        Counted(not_seen, "line") + " of the known failures.");
  }
  return report;
}

std::string FindingVariantName(std::string_view text) {
  for (const targets::Subject* subject : targets::Subjects()) {
    if (text == subject->name || text == kAnyVariant) return std::string(text);
    if (!subject->make_protocol) continue;
    std::string name = subject->make_protocol()->VariantName(text);
    if (!name.empty()) return name;
  }
  return "";
}

std::string KnownFaultsOf(const targets::Subject& subject,
                          const std::vector<KnownFailure>& known) {
  std::set<std::string> lines;
  if (!subject.make_protocol) return "";
  const std::shared_ptr<targets::Protocol> protocol = subject.make_protocol();
  for (const targets::PlantedBug& fault : protocol->Faults()) {
    for (const targets::Variant& variant : protocol->Variants()) {
      for (const KnownFailure& entry : known) {
        if (Lists(entry, fault.name, variant.name))
          lines.insert(variant.name + " " + fault.name);
      }
    }
  }
  return Join({lines.begin(), lines.end()}, ",");
}

}  // namespace plumbline::harness
