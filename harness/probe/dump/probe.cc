#include "harness/probe/dump/probe.h"

#include <algorithm>
#include <map>
#include <set>

#include "harness/probe/dump/call_chain.h"
#include "harness/probe/dump/steps.h"
#include "harness/probe/dump/trial.h"
#include "harness/report/progress.h"
#include "support/error.h"
#include "support/format.h"

namespace plumbline::harness::dump {
namespace {

// Faults that these two show are put down to them wherever they appear.
constexpr const char* kAnyProgram = "any_program";
constexpr const char* kPlainCall = "plain_call";

constexpr int kAnyVersion = 999;

// The C library has the helpers, so no compiler is needed.
constexpr const char* kInterleaved = R"(import ctypes
libc = ctypes.CDLL(None)
Compare = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
def inner(a, b):
    park()
def calls_lfind():
    libc.lfind(None, None, ctypes.byref(ctypes.c_size_t(1)), 1, Compare(inner))
def middle(a, b):
    calls_lfind()
def calls_bsearch():
    libc.bsearch(None, None, 1, 1, Compare(middle))
calls_bsearch()
)";

// The findings of one cause, on one version.
struct Found {
  FailureGroup group;
  uint64_t count = 0;
  bool confirmed = false;
  std::set<std::string> tried;  // The programs that were to confirm it.
};

// Those among `only` that a version can run.
struct Programs {
  Programs(int python, const std::vector<std::string>& only, bool native) {
    if (python != 207 && python < 306) return;
    const auto choose = [&](const std::string& name) {
      const bool chosen = only.empty() || IsAmong(name, only);
      if (chosen) names.insert(name);
      return chosen;
    };
    choose(kAnyProgram);
    for (const Scenario& scenario : ScenariosFor(python)) {
      if (choose(scenario.name)) scenarios.push_back(scenario);
    }
    if (native && choose("interleaved"))
      scenarios.push_back({"interleaved", kInterleaved});
    for (const Link& link : LinksFor(python)) {
      if (choose(link.construct)) links.push_back(link);
    }
  }

  std::vector<Scenario> scenarios;
  std::vector<Link> links;
  std::set<std::string> names;
};

class VersionProbe {
 public:
  VersionProbe(const Profiler& profiler, const Python& python, Report& report,
               Progress& progress)
      : profiler_(profiler),
        python_(python),
        report_(report),
        progress_(progress) {}

  VersionRow Run(const Checks& checks) {
    row_ = {.variant = python_.Name(), .note = python_.release};
    try {
      if (checks.stacks) RunParked(checks.only);
      if (checks.steps && row_.state == VersionRow::kRan)
        ProbeSteps(profiler_, python_, row_, report_, progress_);
    } catch (const InputError& error) {
      row_.state = VersionRow::kCouldNotRun;
      row_.note += ", could not run";
      report_.notes.push_back(Format("{}: {}", row_.variant, error.what()));
    }
    AddGroups();
    return row_;
  }

 private:
  void RunParked(const std::vector<std::string>& only) {
    const Programs programs(python_.version, only, profiler_.native());
    row_.skipped =
        Programs(kAnyVersion, only, profiler_.native()).names.size() -
        programs.names.size();
    if (row_.skipped > 0)
      row_.note += ", too old for " + Counted(row_.skipped, "program");
    if (programs.names.empty()) {
      row_.state = VersionRow::kSkipped;
    } else if (RunBaseline()) {
      for (const Scenario& scenario : programs.scenarios)
        Judge(scenario, Try(scenario));
      if (!programs.links.empty()) RunChain(programs.links);
    }
  }

  Trial Try(const Scenario& scenario) {
    progress_.Show(Format("probe: {} on {}", scenario.name, python_.Name()));
    Trial trial =
        (standalone_ ? TryByItself : TryInRunner)(scenario, python_, profiler_);
    const Dump& dump = trial.dump;
    // Once it has read one child, it has what it needs to read them all.
    has_read_ = has_read_ || !dump.threads.empty();
    if (dump.obstacle == Dump::kNoPermission && !has_read_) {
      throw InputError("the profiler has no permission to read our child: " +
                       dump.message);
    }
    if (dump.obstacle == Dump::kCannotStart && !has_read_)
      throw InputError("cannot run the profiler: " + dump.message);
    return trial;
  }

  // Returns false if the profiler cannot read even the plainest program.
  bool RunBaseline() {
    const Scenario baseline = {kAnyProgram, "def f():\n    park()\nf()\n"};
    const Trial trial = Try(baseline);
    const Dump& dump = trial.dump;
    if (dump.obstacle == Dump::kUnsupported) {
      row_.state = VersionRow::kUnsupported;
      return false;
    }
    // The command may be wrong, or the output in a form that we do not know.
    if (dump.breakdown == Fault::kBadOutput) throw InputError(dump.message);
    if (!dump.breakdown && dump.threads.empty()) {
      throw InputError("the profiler printed no stack that we can read");
    }
    // If park.py's own thread is what breaks it, that would hide all the rest.
    if (dump.breakdown && !standalone_ && !Confirm(*dump.breakdown, baseline)) {
      standalone_ = true;
      report_.notes.push_back(Format(
          "{}: the profiler fails on our runner, so each program ran by itself",
          row_.variant));
      return RunBaseline();
    }
    Judge(baseline, trial);
    for (const Finding& finding : trial.findings)
      everywhere_.insert(finding.fault);
    if (!dump.breakdown) return true;
    row_.note += ", no other program was tried";
    return false;
  }

  // A wrong line spoils one frame, but other faults can hide the frames behind
  // them. Then each construct gets a chain of its own.
  void RunChain(std::span<const Link> links) {
    const Trial trial = Try(MakeChain(links));
    const bool spreads =
        std::ranges::any_of(trial.findings, [](const Finding& finding) {
          return finding.fault != Fault::kWrongLine &&
                 finding.fault != Fault::kExtraThread;
        });
    if (spreads && links.front().construct != links.back().construct) {
      for (auto first = links.begin(), end = first; first != links.end();
           first = end) {
        while (end != links.end() && end->construct == first->construct) ++end;
        RunChain({first, end});
      }
      return;
    }
    CountFrames(trial);
    const std::vector<size_t> link_of = LinksOfFrames(trial.truths.at(0));
    // From the root, where the smallest of each construct is.
    for (auto finding = trial.findings.rbegin();
         finding != trial.findings.rend(); ++finding) {
      const Link& link =
          links[link_of[std::min(finding->index, link_of.size() - 1)]];
      if (link.construct == kPlainCall) in_every_chain_.insert(finding->fault);
      Record(trial, *finding, MakeChain({&link, 1}),
             in_every_chain_.contains(finding->fault) ? kPlainCall
                                                      : link.construct);
    }
  }

  // A run that gave no stacks counts once.
  void CountFrames(const Trial& trial) {
    size_t frames = 0;
    for (const Frames& truth : trial.truths) frames += truth.size();
    const size_t checked = trial.dump.breakdown ? 1 : frames;
    row_.checked += checked;
    row_.skipped += frames - checked;
  }

  void Judge(const Scenario& scenario, const Trial& trial) {
    CountFrames(trial);
    for (const Finding& finding : trial.findings)
      Record(trial, finding, scenario, scenario.name);
  }

  // The example is the reproducer's own fault, so it is what a reader will see.
  std::optional<std::vector<Fact>> Confirm(Fault fault,
                                           const Scenario& scenario) {
    const Trial alone = TryByItself(scenario, python_, profiler_);
    for (const Finding& finding : alone.findings) {
      if (finding.fault != fault) continue;
      std::vector<Fact> facts = alone.Facts(finding);
      Append(facts, alone.reproducer);
      return facts;
    }
    return std::nullopt;
  }

  void Record(const Trial& trial, const Finding& finding,
              const Scenario& scenario, const std::string& place) {
    const bool general = everywhere_.contains(finding.fault);
    const targets::Cause cause =
        CauseOf(finding.fault, general ? kAnyProgram : place);
    Found& found = found_[cause.id];
    if (found.count++ == 0)
      found.group = {
          cause, scenario.extreme && !general, {}, trial.Facts(finding)};
    // A construct may fail in its larger sizes only.
    if (found.confirmed || !found.tried.insert(scenario.source).second) return;
    if (auto example = Confirm(finding.fault, scenario)) {
      found.group.example = std::move(*example);
      found.confirmed = true;
    }
  }

  void AddGroups() {
    for (auto& [id, found] : found_) {
      if (!found.confirmed)
        MarkUnconfirmed(found.group, "but not in a program by itself");
      FailureGroup& group = report_.Group(found.group);
      group.extreme = found.group.extreme;
      if (group.example.empty()) group.example = found.group.example;
      group.Count(row_.variant, found.count);
    }
  }

  const Profiler& profiler_;
  const Python& python_;
  Report& report_;
  Progress& progress_;
  VersionRow row_;
  bool standalone_ = false;
  bool has_read_ = false;
  std::set<Fault> everywhere_;  // The baseline's faults.
  std::set<Fault> in_every_chain_;
  std::map<std::string, Found> found_;  // By their cause's id.
};

void RequireKnownNames(const std::vector<std::string>& only, bool native) {
  const std::set<std::string> known = Programs(kAnyVersion, {}, native).names;
  for (const std::string& name : only) {
    if (!known.contains(name))
      FailUnknown("program", name, {known.begin(), known.end()});
  }
}

}  // namespace

Report Probe(const Profiler& profiler, const std::vector<Python>& pythons,
             const Checks& checks) {
  RequireKnownNames(checks.only, profiler.native());
  if (pythons.empty()) throw InputError("no CPython was found; give --python");
  Report report = {"probe", profiler.name(),
                   !checks.steps   ? "frame"
                   : checks.stacks ? "answer"
                                   : "dump",
                   "Python"};
  report.looked_for = [checks](const std::string& cause) {
    return IsOfSteps(cause) ? checks.steps
                            : checks.stacks && checks.only.empty();
  };
  if (checks.stacks != checks.steps && !profiler.native())
    report.left_out = checks.steps ? "--check stacks" : "--check steps";
  std::set<std::string> names;
  for (const Python& python : pythons) {
    if (!names.insert(python.Name()).second) {
      throw InputError(
          Format("--python: a report has one row for {}, so probe "
                 "its builds one at a time",
                 python.Name()));
    }
  }
  Progress progress;
  for (const Python& python : pythons) {
    report.rows.push_back(
        VersionProbe(profiler, python, report, progress).Run(checks));
  }
  std::stable_partition(
      report.groups.begin(), report.groups.end(),
      [](const FailureGroup& group) { return !group.extreme; });
  std::vector<std::string> ordinary;
  for (const FailureGroup& group : report.groups) {
    if (!group.warning && !group.extreme) ordinary.push_back(group.id);
  }
  if (!report.groups.empty()) {
    report.notes.push_back("Faults in ordinary code: " +
                           (ordinary.empty() ? "none" : Join(ordinary, ", ")));
  }
  return report;
}

}  // namespace plumbline::harness::dump
