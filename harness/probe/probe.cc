#include "harness/probe/probe.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "harness/probe/call_chain.h"
#include "harness/probe/compare.h"
#include "harness/probe/reproducer.h"
#include "harness/report/progress.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

struct FaultKind {
  std::string_view id;
  std::string_view summary;
  bool breakdown = false;  // No stack came of it.
};

// In the order of Difference::Kind.
constexpr std::array<FaultKind, 4> kFrameFaults = {{
    {"wrong_line", "a frame is on the wrong line"},
    {"wrong_name", "a frame has the wrong function or file"},
    {"missing_frame", "a frame is missing"},
    {"extra_frame", "a frame is shown that Python does not have"},
}};
constexpr FaultKind kCrashed = {"crashed", "the profiler crashed or gave up",
                                true};
constexpr FaultKind kHung = {"hung", "the profiler did not finish", true};
constexpr FaultKind kUnreadable = {"bad_output", "its output cannot be read",
                                   true};

// Faults that these two show are put down to them wherever they appear.
constexpr const char* kAnyProgram = "any_program";
constexpr const char* kPlainCall = "plain_call";

constexpr int kAnyVersion = 999;

struct Fault {
  const FaultKind* kind;
  size_t frame = 0;  // In the true stack.
  std::vector<Fact> facts;
};

std::string ShowPlace(std::optional<Place> place) {
  if (!place) return "no such frame";
  // A reproducer's folder is gone by the time that anyone reads this.
  if (place->file.ends_with("/repro.py")) place->file = "repro.py";
  return targets::frames::Show(*place);
}

std::vector<Fault> FaultsOf(const Dump& dump,
                            const std::vector<Frames>& truths) {
  if (dump.ending != Dump::kPrinted) {
    const FaultKind* kind = dump.ending == Dump::kHung         ? &kHung
                            : dump.ending == Dump::kUnreadable ? &kUnreadable
                                                               : &kCrashed;
    return {{kind, 0, {{"profiler", dump.message}}}};
  }
  std::vector<Fault> faults;
  for (const Frames& truth : truths) {
    for (const Difference& difference : Compare(truth, dump.threads)) {
      faults.push_back({&kFrameFaults[difference.kind],
                        difference.index,
                        {{"python", ShowPlace(difference.truth)},
                         {"profiler", ShowPlace(difference.shown)}}});
    }
  }
  return faults;
}

struct Cause {
  const FaultKind* kind;
  std::vector<Fact> example;
  bool extreme = false;
  uint64_t count = 0;
  bool confirmed = false;
  std::set<std::string> tried;  // The programs that were to confirm it.
};

struct Trial {
  std::vector<Frames> truths;  // Of the parked threads.
  Dump dump;
  std::vector<Fault> faults;
};

bool IsChosen(const std::vector<std::string>& only, std::string_view name) {
  return only.empty() ||
         std::find(only.begin(), only.end(), name) != only.end();
}

// Profilers differ, by design, on which interpreters of a process they show.
std::vector<Scenario> ProbeScenarios(int python) {
  std::vector<Scenario> scenarios = ScenariosFor(python);
  std::erase_if(scenarios, [](const Scenario& scenario) {
    return Contains(scenario.source, "parked_elsewhere");
  });
  return scenarios;
}

// The scenarios and constructs among `only` that this version can run.
std::set<std::string> ProgramNames(int python,
                                   const std::vector<std::string>& only) {
  if (python != 207 && python < 306) return {};
  std::set<std::string> names = {kAnyProgram};
  for (const Scenario& scenario : ProbeScenarios(python))
    names.insert(scenario.name);
  for (const Link& link : LinksFor(python)) names.emplace(link.construct);
  std::erase_if(names, [&](const auto& name) { return !IsChosen(only, name); });
  return names;
}

class VersionProbe {
 public:
  VersionProbe(const Profiler& profiler, const Python& python, Report& report,
               Progress& progress)
      : profiler_(profiler),
        python_(python),
        report_(report),
        progress_(progress) {}

  VersionRow Run(const std::vector<std::string>& only) {
    row_ = {.variant = python_.Name(), .note = python_.release};
    const size_t possible = ProgramNames(python_.version, only).size();
    row_.skipped = ProgramNames(kAnyVersion, only).size() - possible;
    if (row_.skipped > 0)
      row_.note += ", too old for " + Counted(row_.skipped, "program");
    if (possible == 0) row_.state = VersionRow::kSkipped;
    try {
      if (possible > 0 && RunBaseline()) {
        for (const Scenario& scenario : ProbeScenarios(python_.version)) {
          if (IsChosen(only, scenario.name)) Judge(scenario, Try(scenario));
        }
        std::vector<Link> links = LinksFor(python_.version);
        std::erase_if(links, [&](const Link& link) {
          return !IsChosen(only, link.construct);
        });
        if (!links.empty()) RunChain(links);
      }
    } catch (const InputError& error) {
      row_.state = VersionRow::kCouldNotRun;
      row_.note += ", could not run";
      report_.notes.push_back(Format("{}: {}", row_.variant, error.what()));
    }
    AddGroups();
    return row_;
  }

 private:
  Trial Try(const Scenario& scenario) {
    progress_.Show(Format("probe: {} on {}", scenario.name, python_.Name()));
    Trial trial;
    if (standalone_) {
      Reproduction run = Reproduce(scenario, python_, profiler_);
      trial.truths = {std::move(run.truth)};
      trial.dump = std::move(run.dump);
    } else {
      ParkedProgram program(python_, {scenario});
      for (const auto& thread : program.report().threads) {
        if (!thread.frames.empty() && thread.frames[0].function == "park") {
          trial.truths.push_back(BelowPark(thread.frames));
        }
      }
      trial.dump = profiler_.Run(python_, program.process().pid());
    }
    // Once it has read one child, it has what it needs to read them all.
    has_read_ = has_read_ || !trial.dump.threads.empty();
    if (trial.dump.ending == Dump::kNoPermission && !has_read_) {
      throw InputError("the profiler has no permission to read our child: " +
                       trial.dump.message);
    }
    if (trial.dump.ending == Dump::kPartMissing && !has_read_) {
      throw InputError("cannot run the profiler: " + trial.dump.message);
    }
    trial.faults = FaultsOf(trial.dump, trial.truths);
    return trial;
  }

  // Returns false if the profiler cannot read even the plainest program.
  bool RunBaseline() {
    const Scenario baseline = {kAnyProgram, "def f():\n    park()\nf()\n"};
    const Trial trial = Try(baseline);
    const Dump& dump = trial.dump;
    if (dump.ending == Dump::kUnsupported) {
      row_.state = VersionRow::kUnsupported;
      return false;
    }
    // The command may be wrong, or the output in a form that we do not know.
    if (dump.ending == Dump::kUnreadable) throw InputError(dump.message);
    if (dump.ending == Dump::kPrinted && dump.threads.empty()) {
      throw InputError("the profiler printed no stack that we can read");
    }
    // If park.py's own thread is what breaks it, that would hide all the rest.
    if (dump.ending != Dump::kPrinted && !standalone_ &&
        !Confirm(trial.faults[0].kind, baseline)) {
      standalone_ = true;
      report_.notes.push_back(Format(
          "{}: the profiler fails on our runner, so each program ran by itself",
          row_.variant));
      return RunBaseline();
    }
    Judge(baseline, trial);
    for (const Fault& fault : trial.faults) everywhere_.insert(fault.kind);
    if (dump.ending == Dump::kPrinted) return true;
    row_.note += ", no other program was tried";
    return false;
  }

  // A wrong line spoils one frame, but other faults can hide the frames behind
  // them. Then each construct gets a chain of its own.
  void RunChain(std::span<const Link> links) {
    const Trial trial = Try(MakeChain("chain", links));
    const bool spreads = std::any_of(
        trial.faults.begin(), trial.faults.end(), [&](const Fault& fault) {
          return fault.kind != &kFrameFaults[Difference::kWrongLine];
        });
    if (spreads && links.front().construct != links.back().construct) {
      while (!links.empty()) {
        const auto end =
            std::find_if(links.begin(), links.end(), [&](auto& link) {
              return link.construct != links.front().construct;
            });
        RunChain({links.begin(), end});
        links = {end, links.end()};
      }
      return;
    }
    CountFrames(trial);
    const std::vector<size_t> link_of = LinksOfFrames(trial.truths.at(0));
    // From the root, where the smallest of each construct is.
    for (auto fault = trial.faults.rbegin(); fault != trial.faults.rend();
         ++fault) {
      const Link& link =
          links[link_of[std::min(fault->frame, link_of.size() - 1)]];
      if (link.construct == kPlainCall) in_every_chain_.insert(fault->kind);
      Record(*fault, MakeChain("chain", {&link, 1}),
             in_every_chain_.contains(fault->kind)
                 ? kPlainCall
                 : std::string(link.construct));
    }
  }

  // A run that gave no stacks counts once.
  void CountFrames(const Trial& trial) {
    size_t frames = 0;
    for (const Frames& truth : trial.truths) frames += truth.size();
    const size_t checked = trial.dump.ending == Dump::kPrinted ? frames : 1;
    row_.checked += checked;
    row_.skipped += frames - checked;
  }

  void Judge(const Scenario& scenario, const Trial& trial) {
    CountFrames(trial);
    for (const Fault& fault : trial.faults)
      Record(fault, scenario, scenario.name);
  }

  // The example is the reproducer's own fault, so it is what a reader will see.
  std::optional<std::vector<Fact>> Confirm(const FaultKind* kind,
                                           const Scenario& scenario) {
    const Reproduction run = Reproduce(scenario, python_, profiler_);
    for (Fault& fault : FaultsOf(run.dump, {run.truth})) {
      if (fault.kind != kind) continue;
      fault.facts.push_back({"repro.py", run.program});
      fault.facts.push_back({"commands", run.commands});
      return std::move(fault.facts);
    }
    return std::nullopt;
  }

  void Record(const Fault& fault, const Scenario& scenario,
              const std::string& place) {
    const bool general = everywhere_.contains(fault.kind);
    const std::string id =
        Format("{}.{}", fault.kind->id, general ? kAnyProgram : place);
    const Cause first = {fault.kind, fault.facts, scenario.extreme && !general};
    Cause& cause = causes_.try_emplace(id, first).first->second;
    ++cause.count;
    // A construct may fail in its larger sizes only.
    if (cause.confirmed || !cause.tried.insert(scenario.source).second) return;
    if (auto example = Confirm(fault.kind, scenario)) {
      cause.example = std::move(*example);
      cause.confirmed = true;
    }
  }

  void AddGroups() {
    for (const auto& [id, cause] : causes_) {
      const std::string summary(cause.kind->summary);
      FailureGroup& group =
          cause.confirmed
              ? report_.Group({id, summary})
              : report_.Group({"unconfirmed." + id,
                               summary + ", but not in a program by itself"});
      group.warning = !cause.confirmed;
      group.breakdown = cause.kind->breakdown;
      group.extreme = cause.extreme;
      if (group.example.empty()) group.example = cause.example;
      group.Count(row_.variant, cause.count);
    }
  }

  const Profiler& profiler_;
  const Python& python_;
  Report& report_;
  Progress& progress_;
  VersionRow row_;
  bool standalone_ = false;
  bool has_read_ = false;
  std::set<const FaultKind*> everywhere_;  // The baseline's faults.
  std::set<const FaultKind*> in_every_chain_;
  std::map<std::string, Cause> causes_;  // By id.
};

void RequireKnownNames(const std::vector<std::string>& only) {
  const std::set<std::string> known = ProgramNames(kAnyVersion, {});
  for (const std::string& name : only) {
    if (known.contains(name)) continue;
    throw InputError(Format("--only {}: choose from {}", Excerpt(name),
                            Join({known.begin(), known.end()}, ", ")));
  }
}

}  // namespace

Report Probe(const Profiler& profiler, const std::vector<Python>& pythons,
             const std::vector<std::string>& only) {
  RequireKnownNames(only);
  if (pythons.empty()) throw InputError("no CPython was found; give --python");
  Report report = {"probe", profiler.Describe(), "frame", "Python"};
  report.partial = !only.empty();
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
        VersionProbe(profiler, python, report, progress).Run(only));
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

}  // namespace plumbline::harness
