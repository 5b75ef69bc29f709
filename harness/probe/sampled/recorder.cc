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
        language_(BaseName(driver_.folder)) {
    if (!options.language.empty() && options.language != language_)
      throw InputError(Format("--language {}: {} is for {}",
                              Excerpt(options.language), driver_.name,
                              language_));
    if (!options.python.empty() &&
        !driver_.Set("PYTHON", ShellQuote(options.python)))
      throw InputError("--python does not apply to " + driver_.name);
    for (const std::string& word : driver_.Header("accuracy"))
      accuracy_ = word == "exact" ? Accuracy::kExact : Accuracy::kInexact;
  }

  Report Run() {
    Report report =
        Record(Generate(language_, options_.seed, options_.constructs));
    report.partial = !options_.constructs.empty();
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
      Report report = JudgeSamples(
          program, LoadSamples(profile, program, folder.path()), accuracy_);
      if (report.rows[0].state == VersionRow::kRan || runs == kMostRuns)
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
    return report.rows[0].state == VersionRow::kRan ? Again::kAbsent
                                                    : Again::kUnjudged;
  }

  const RecorderOptions& options_;
  Driver driver_;
  std::string language_;
  Accuracy accuracy_ = Accuracy::kUsual;
  Progress progress_;
};

}  // namespace

Report ProbeSampler(const RecorderOptions& options) {
  return Recorder(options).Run();
}

}  // namespace plumbline::harness::sampled
