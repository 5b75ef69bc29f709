#include "harness/probe/sampled/recorder.h"

#include "harness/probe/driver.h"
#include "harness/probe/sampled/program.h"
#include "harness/process/scratch.h"
#include "harness/report/progress.h"
#include "support/error.h"
#include "support/files.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness::sampled {
namespace {

// A busy machine can leave a run with too few samples.
constexpr int kMostRuns = 3;

class Recorder {
 public:
  explicit Recorder(const RecorderOptions& options)
      : options_(options),
        driver_(FindDriver(Driver::kSamples, options.profiler, options.mode)),
        language_(options.language.empty() ? BaseName(driver_.folder)
                                           : options.language) {
    const std::string served =
        BaseName(driver_.folder) + " " + Join(driver_.Header("also"), " ");
    if (!IsAmong(language_, Split(served, " ")))
      throw InputError(Format("--language {}: {} is for {}", Excerpt(language_),
                              driver_.name, Join(Split(served, " "), ", ")));
    if (!options.python.empty() &&
        !driver_.Set("PYTHON", ShellQuote(options.python)))
      throw InputError("--python does not apply to " + driver_.name);
    for (const std::string& share : driver_.Header("tolerance"))
      tolerance_ = ParseShare(driver_.name, share);
    tolerance_ = options.tolerance.value_or(tolerance_);
  }

  Report Run() {
    Report report =
        Record(Generate(language_, options_.seed, options_.constructs));
    if (!options_.constructs.empty()) {
      report.left_out = "the other constructs";
      report.looked_for = [](const std::string&) { return false; };
    }
    report.subject = driver_.NameAndVersion(options_.timeout);
    if (!driver_.mode.empty()) report.subject += " --mode " + driver_.mode;
    for (const std::string& each : options_.constructs)
      report.subject += " --only " + each;
    for (FailureGroup& group : report.groups) {
      if (group.warning) continue;
      const Again again = Confirm(group);
      if (again == Again::kShown) continue;
      MarkUnconfirmed(group,
                      again == Again::kAbsent
                          ? "but not with another seed"
                          : "and another seed's profile could not be judged");
      if (again == Again::kUnjudged && report.rows.size() == 1)
        report.rows.push_back({"another seed", VersionRow::kCouldNotRun});
    }
    return report;
  }

 private:
  enum class Again : uint8_t { kShown, kAbsent, kUnjudged };

  [[nodiscard]] std::string CommandsFor(const Program& program) const {
    return driver_.Commands(
        program.build.empty() ? "" : ShellCommand(program.build) + "\n");
  }

  Report Record(const Program& program) {
    for (int runs = 1;; ++runs) {
      progress_.Show(Format("probe: {} is recording a program", driver_.name));
      const ScratchFolder folder;
      SaveProgram(program, folder.path());
      const Completed run = RunShell("set -e\n" + CommandsFor(program),
                                     options_.timeout, folder.path());
      const std::string profile = folder.path() + "/profile";
      // Some profilers exit with an error when their program ends first.
      if (!run.status || RegularFileSize(profile).value_or(0) == 0) {
        throw InputError(Format("{} wrote no profile: it {}\n{}", driver_.name,
                                run.Describe(),
                                targets::LastLines(run.output + run.errors)));
      }
      Samples samples =
          LoadSamples(profile, program, folder.path(), options_.limits);
      samples.of_allocations |=
          IsAmong("allocations", driver_.Header("measures"));
      Report report = JudgeSamples(program, samples, tolerance_);
      if (report.Count().ExitStatus() != kCouldNotRun || runs == kMostRuns)
        return report;
    }
  }

  Again Confirm(FailureGroup& group) {
    const std::vector<std::string_view> parts = Split(group.id, ".");
    const std::vector<std::string> branch =
        parts[1] != kAnyCall          ? std::vector{std::string(parts[1])}
        : options_.constructs.empty() ? std::vector<std::string>{"plain"}
                                      : options_.constructs;
    Report report;
    for (const Size size : {Size::kSmallest, Size::kNarrow, Size::kWhole}) {
      const Program program =
          Generate(language_, options_.seed + 1,
                   size == Size::kWhole ? options_.constructs : branch, size);
      report = Record(program);
      for (const FailureGroup& again : report.groups) {
        if (again.warning || Split(again.id, ".")[0] != parts[0]) continue;
        group.example = again.example;
        group.example.push_back({program.file, program.text});
        group.example.push_back({"commands", CommandsFor(program)});
        return Again::kShown;
      }
    }
    // Faults that fail together may take the blame in turn.
    if (report.Count().failed > 0) return Again::kShown;
    return report.rows[0].state == VersionRow::kRan ? Again::kAbsent
                                                    : Again::kUnjudged;
  }

  const RecorderOptions& options_;
  Driver driver_;
  std::string language_;
  double tolerance_ = kUsualTolerance;
  Progress progress_;
};

}  // namespace

Report ProbeSampler(const RecorderOptions& options) {
  return Recorder(options).Run();
}

}  // namespace plumbline::harness::sampled
