// Which of an audit's findings fail it, given the known failures.
#include <algorithm>
#include <map>

#include "harness/tools/audit/audit.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

bool IsSought(const Audit& audit, AuditCause cause) {
  return audit.inspection.faults.empty() &&
         !audit.options.ignored.contains(cause) &&
         (cause == AuditCause::kDuplicate ||
          (cause == AuditCause::kLikelySplit) != audit.binary.has_value());
}

// A word for where a Location is that outlasts a new build: "main.work:12".
// Empty if that cause could not be sought there.
std::string PlaceOf(const Audit& audit, AuditCause cause,
                    pprof::Index location) {
  std::optional<NamedLine> leaf;
  if (cause != AuditCause::kDuplicate && audit.binary) {
    leaf = audit.binary->leaves[location];
    if (!leaf) return "";
  } else if (const auto lines = audit.LinesOf(location); !lines.empty()) {
    leaf = lines.front();
  }
  std::string place =
      leaf ? Format("{}:{}", Excerpt(leaf->function, 200), leaf->line) : ":0";
  std::ranges::replace_if(
      place, [](char c) { return c == ' ' || c == '#'; }, '_');
  return place;
}

// JUnit has no warnings, so they are shown as skips.
VersionRow RowOf(const Audit& audit, const AuditCauseInfo& kind,
                 size_t checked) {
  const auto found =
      std::ranges::count(audit.found, kind.cause, &LocationFinding::cause);
  if (found > 0 && !audit.Fails(kind.cause)) {
    return {.variant = kind.key,
            .state = VersionRow::kSkipped,
            .note = Format("warning: {}: {}", Counted(found, kind.noun),
                           kind.meaning)};
  }
  if (checked > 0) return {.variant = kind.key, .checked = checked};
  return {.variant = kind.key,
          .state = VersionRow::kSkipped,
          .note = audit.options.ignored.contains(kind.cause) ? "ignored"
                                                             : "not sought"};
}

}  // namespace

const AuditCauseInfo* FindCause(std::string_view key) {
  const auto* found =
      std::ranges::find(kAuditCauses, key, &AuditCauseInfo::key);
  return found == kAuditCauses.end() ? nullptr : found;
}

bool Audit::Fails(AuditCause cause) const {
  return options.strict ||
         !std::ranges::find(kAuditCauses, cause, &AuditCauseInfo::cause)
              ->is_warning;
}

Findings Audit::Judge(const KnownFailures& known, bool is_gated) {
  report = {.command = "audit",
            .subject = options.path,
            .unit = "Location",
            .runtime = "Finding"};
  report.rows.push_back({.variant = "structure", .checked = 1});
  for (const pprof::Error& fault : inspection.faults) {
    FailureGroup& group = report.Group(
        {.id = Name(fault.kind), .summary = fault.message, .breakdown = true});
    group.Count("structure");
  }
  if (binary && binary->compared < binary->reasons.size()) {
    report.rows.push_back({.variant = "not checked",
                           .state = VersionRow::kSkipped,
                           .note = binary->UncheckedText()});
  }
  const size_t locations = inspection.profile.locations.size();
  std::map<std::pair<std::string, std::string>, size_t> groups;
  std::vector<std::pair<LocationFinding*, size_t>> grouped;
  std::set<std::pair<std::string, std::string>> tried;
  for (const AuditCauseInfo& kind : kAuditCauses) {
    const bool is_sought = IsSought(*this, kind.cause);
    const size_t checked = !is_sought ? 0
                           : binary && kind.cause != AuditCause::kDuplicate
                               ? binary->compared
                               : locations;
    report.rows.push_back(RowOf(*this, kind, checked));
    if (!is_sought || !Fails(kind.cause)) continue;
    for (pprof::Index i = 0; i < locations && is_gated; ++i)
      tried.emplace(kind.key, PlaceOf(*this, kind.cause, i));
    for (LocationFinding& each : found) {
      if (each.cause != kind.cause) continue;
      const std::string place = PlaceOf(*this, each.cause, each.location);
      const auto [entry, is_new] =
          groups.try_emplace({kind.key, place}, report.groups.size());
      if (is_new) {
        report.groups.push_back(
            {{.id = place,
              .summary = Format("{}: {}", kind.noun, kind.meaning),
              .catch_all = true}});
        report.groups.back().example = Facts(each);
      }
      report.groups[entry->second].Count(kind.key);
      grouped.emplace_back(&each, entry->second);
    }
  }

  // A profile is a sample, and says nothing of the places that it lacks.
  Findings findings = FindingsOf(report);
  findings.sought = [tried = std::move(tried)](const KnownFailure& entry) {
    return tried.contains({entry.variant, entry.cause});
  };
  known.MarkKnown(findings, report);
  for (const auto& [each, group] : grouped)
    each->known = !report.groups[group].Fails();
  if (const double share = binary && Count().ok() ? ShareNotCompared() : 0;
      share > 0.5) {
    throw InputError(
        Format("{}: no verdict, as {:.1f}% of the samples in the binary could "
               "not be compared with it. Locations that were not: {}",
               Printable(options.path), 100 * share, binary->UncheckedText()));
  }
  return findings;
}

Tally Audit::Count() const {
  if (!inspection.faults.empty()) return {.failed = 1};
  enum State : uint8_t { kPassed, kSkipped, kFailed };
  std::vector<State> states(inspection.profile.locations.size());
  for (size_t i = 0; binary && i < states.size(); ++i) {
    if (!binary->leaves[i]) states[i] = kSkipped;
  }
  for (const std::vector<LocationFinding>* list : {&ignored, &found}) {
    for (const LocationFinding& each : *list) {
      if (!Fails(each.cause)) continue;
      states[each.location] =
          std::max(states[each.location],
                   list == &ignored || each.known ? kSkipped : kFailed);
    }
  }
  const auto count = [&](State state) -> uint64_t {
    return std::count(states.begin(), states.end(), state);
  };
  return {.passed = 1 + count(kPassed),
          .failed = count(kFailed) + report.unexpected_passes.size(),
          .skipped = count(kSkipped)};
}

}  // namespace plumbline::harness
