#include "harness/probe/dump/steps.h"

#include <map>
#include <set>

#include "harness/probe/dump/compare.h"
#include "harness/probe/stepped_program.h"
#include "harness/report/refusals.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness::dump {
namespace {

// A cause's place: whether the links in memory lead to a stack that passes.
constexpr const char* kLinked = "stepped";
constexpr const char* kUnlinked = "half_linked";

// The faults of a dump, against the stack that passes and that it is most like.
std::pair<Frames, std::set<Fault>> Nearest(const SteppedState& state,
                                           const Dump& dump) {
  std::pair<Frames, std::set<Fault>> nearest;
  size_t fewest = SIZE_MAX;
  for (const oracle::frames::Stacks& each : state.truths) {
    Frames truth = each.threads[0].frames;
    for (Place& place : truth) {
      if (place.line == oracle::frames::kAnyLine) place.line.reset();
    }
    const std::vector<Finding> findings = Compare(truth, dump.threads);
    if (findings.size() >= fewest) continue;
    fewest = findings.size();
    nearest = {each.threads[0].frames, {}};
    for (const Finding& finding : findings)
      nearest.second.insert(finding.fault);
  }
  if (dump.threads.size() > 1) nearest.second.insert(Fault::kExtraThread);
  if (dump.breakdown) nearest.second = {*dump.breakdown};
  if (dump.declined) nearest.second = {};
  return nearest;
}

std::string Listed(const Frames& frames) {
  std::vector<std::string> all;
  for (const Place& place : frames) all.push_back(targets::frames::Show(place));
  return all.empty() ? "a thread with no frames" : Join(all, "\n");
}

}  // namespace

void ProbeSteps(const Profiler& profiler, const Python& python, VersionRow& row,
                Report& report, Progress& progress) {
  if (frames::FindLayout(python.version, python.free_threaded) == nullptr) {
    row.note += ", too old to be stepped";
    if (row.checked == 0) row.state = VersionRow::kSkipped;
    return;
  }
  const Profiler unpaused = profiler.Unpaused();
  Refusals refusals;
  std::string last_refusal;
  std::map<std::string, bool> is_refused;  // By shape, and its leaf's line.
  std::set<std::string> hung_at;
  StepThrough(python, [&](const SteppedState& state) {
    const Frames& first = state.truths[0].threads[0].frames;
    const auto [refused, is_new] = is_refused.try_emplace(
        Format("{} {}", state.shape, first[0].line.value_or(0)), true);
    const char* place = state.linked ? kLinked : kUnlinked;
    if (is_new && row.state == VersionRow::kRan && !hung_at.contains(place)) {
      progress.Show(Format("probe: {} on {}", state.when, python.Name()));
      const Dump dump = unpaused.Run(python, state.pid);
      const auto [truth, faults] = Nearest(state, dump);
      if (dump.obstacle == Dump::kUnsupported && row.checked == 0)
        row.state = VersionRow::kUnsupported;
      refused->second = dump.declined;
      ++(dump.declined ? row.skipped : row.checked);
      if (dump.breakdown == Fault::kHung) hung_at.insert(place);
      if (dump.declined) last_refusal = dump.message;
      for (const Fault fault : faults) {
        FailureGroup& group = report.Group(CauseOf(fault, place));
        group.Count(row.variant);
        if (!group.example.empty()) continue;
        group.example = {
            {"when", Format("{}, on {}", state.when, python.Title())},
            {"python", Listed(truth)},
            {"profiler",
             dump.breakdown
                 ? dump.message
                 : Listed(dump.threads.empty() ? Frames() : dump.threads[0])},
            {"program", DataRoot() + "/oracles/frames/steps.py"},
            {"dumped by", unpaused.Commands(python, "$PID")}};
      }
    }
    refusals.Add(1, refused->second);
  });
  refusals.NoteIn(row);
  if (refusals.TooMany() && row.state != VersionRow::kUnsupported) {
    report.notes.push_back(
        Format("{}: a stepped program cannot be paused again, so the profiler "
               "must only read it. At its last refusal, {}",
               row.variant, last_refusal));
  }
}

bool IsOfSteps(const std::string& cause) {
  const std::string place = cause.substr(cause.find('.') + 1);
  return place == kLinked || place == kUnlinked;
}

}  // namespace plumbline::harness::dump
