#include "harness/probe/sampled/recorder.h"

#include <cmath>

#include "harness/probe/driver.h"
#include "harness/probe/sampled/shares.h"
#include "harness/process/scratch.h"
#include "harness/report/progress.h"
#include "support/error.h"
#include "support/files.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness::sampled {
namespace {

// A busy machine can leave a run with too few samples.
constexpr int kMostRuns = 3;
// For shares: a pass needs 1,000 samples in the program's parts.
constexpr double kAmpleSamples = 1200;
constexpr double kShortestRun = 3;
constexpr double kRunAlone = 1;

class Recorder {
 public:
  explicit Recorder(const RecorderOptions& options)
      : options_(options),
        driver_(FindDriver(Driver::kSamples, options.profiler, options.mode)),
        language_(options.language.empty() ? BaseName(driver_.folder)
                                           : options.language) {
    if (!IsAmong(language_, driver_.Languages()))
      throw InputError(Format("--language {}: {} is for {}", Excerpt(language_),
                              driver_.name, Join(driver_.Languages(), ", ")));
    if (!IsAmong(options.check, driver_.Checks()))
      throw InputError(Format("--check {}: the driver of {} has only {}",
                              options.check, driver_.name,
                              Join(driver_.Checks(), ", ")));
    driver_.Set("CHECK", options.check);
    if (!options.python.empty() &&
        !driver_.Set("PYTHON", ShellQuote(options.python)))
      throw InputError("--python does not apply to " + driver_.name);
    for (const std::string& share : driver_.Header("tolerance"))
      tolerance_ = ParseShare(driver_.name, share);
    tolerance_ = options.tolerance.value_or(tolerance_);
  }

  Report Run() {
    Report report = options_.check == "stacks" ? Stacks() : TimeOrHeap();
    report.check = options_.check;
    std::vector<std::string> others = driver_.Checks();
    if (HasDriver(Driver::kDumps, driver_.name)) others.emplace_back("steps");
    if (HasDriver(Driver::kUnwinds, driver_.name))
      others.emplace_back("unwind");
    std::erase_if(others, [&](const std::string& each) {
      return each == options_.check || IsAmong(each, options_.beside);
    });
    if (!others.empty()) report.left_out = "--check " + Join(others, " or ");
    if (!options_.constructs.empty()) {
      report.left_out = "the other constructs";
      report.looked_for = [](const std::string&) { return false; };
    }
    report.subject = driver_.NameAndVersion(options_.timeout);
    for (const std::string& each : options_.constructs)
      report.subject += " --only " + each;
    return report;
  }

 private:
  enum class Again : uint8_t { kShown, kAbsent, kUnjudged };

  static void ConfirmEach(Report& report,
                          const std::function<Again(FailureGroup&)>& confirm) {
    for (FailureGroup& group : report.groups) {
      if (group.warning) continue;
      const Again again = confirm(group);
      if (again == Again::kShown) continue;
      MarkUnconfirmed(group,
                      again == Again::kAbsent
                          ? "but not with another seed"
                          : "and another seed's profile could not be judged");
      if (again == Again::kUnjudged && report.rows.size() == 1)
        report.rows.push_back({"another seed", VersionRow::kCouldNotRun});
    }
  }

  Report Stacks() {
    Report report =
        Record(Generate(language_, options_.seed, options_.constructs));
    ConfirmEach(report, std::bind_front(&Recorder::Confirm, this));
    return report;
  }

  Report TimeOrHeap() {
    ShareTerms terms = {"bytes", {}, options_.tolerance, options_.limits};
    if (options_.check == "time") {
      const std::string clock = driver_.Header("clock")[0];
      terms.of = Split(clock, " ")[0];
      terms.rate = ParseNumber<int64_t>(Split(clock, " ").at(1));
    }
    const std::string omitted = Join(driver_.Header("omits"), " ");
    const auto generate = [&](uint64_t seed, double seconds) {
      return GenerateParts(language_, options_.check, seed, options_.constructs,
                           Split(omitted, " "), seconds);
    };
    const ScratchFolder alone;
    terms.alone = alone.path();
    const double elapsed =
        RunAlone(generate(options_.seed, kRunAlone), terms.alone);
    double seconds = kShortestRun;
    if (terms.rate)
      seconds =
          std::max(seconds, kAmpleSamples / static_cast<double>(*terms.rate));
    // Sleep and a busy machine give a wall clock more time to sample.
    if (terms.of == "wall") seconds = std::ceil(seconds * kRunAlone / elapsed);
    const auto record = [&](uint64_t seed) {
      for (;; seconds = std::min(2 * seconds, kLongestRun)) {
        const Program program = generate(seed, seconds);
        const ScratchFolder folder;
        Report report = JudgeShares(program, folder.path(),
                                    Profile(program, folder), terms);
        if (report.Count().ExitStatus() != kCouldNotRun ||
            seconds >= kLongestRun)
          return report;
      }
    };
    Report report = record(options_.seed);
    for (const std::string_view part : Split(omitted, " "))
      report.not_judged.emplace_back(part);
    if (report.groups.empty()) return report;
    terms.alone.clear();
    const Report again = record(options_.seed + 1);
    const Program program = generate(options_.seed + 1, seconds);
    ConfirmEach(report, [&](FailureGroup& group) {
      const std::vector<Fact> example = BiasIn(program, again, group.id);
      // Two runs that are each biased, in different ways, make no pass.
      if (example.empty())
        return again.Count().ok() ? Again::kAbsent : Again::kUnjudged;
      group.example = example;
      group.example.push_back({program.file, program.text});
      group.example.push_back({"commands", CommandsFor(program)});
      return Again::kShown;
    });
    return report;
  }

  // Gives the seconds that it took.
  double RunAlone(const Program& program, const std::string& folder) {
    progress_.Show("probe: running a program with no profiler");
    SaveProgram(program, folder);
    Driver plain = driver_;
    plain.script = driver_.Header("alone").empty() ? ShellCommand(program.run)
                                                   : driver_.Header("alone")[0];
    const double start = Now();
    const Completed run =
        RunShell(plain.Commands(BuildOf(program)), options_.timeout, folder);
    if (!run.ok())
      throw InputError(Format("with no profiler, the program {}\n{}",
                              run.Describe(), targets::LastLines(run.errors)));
    return Now() - start;
  }

  static std::string BuildOf(const Program& program) {
    return program.build.empty() ? "" : ShellCommand(program.build) + "\n";
  }

  [[nodiscard]] std::string CommandsFor(const Program& program) const {
    return driver_.Commands(BuildOf(program));
  }

  // Gives the profile's path.
  std::string Profile(const Program& program, const ScratchFolder& folder) {
    progress_.Show(Format("probe: {} is recording a program", driver_.name));
    SaveProgram(program, folder.path());
    const Completed run = RunShell("set -e\n" + CommandsFor(program),
                                   options_.timeout, folder.path());
    std::string profile = folder.path() + "/profile";
    // Some profilers exit with an error when their program ends first.
    if (!run.status || RegularFileSize(profile).value_or(0) == 0) {
      throw InputError(Format("{} wrote no profile: it {}\n{}", driver_.name,
                              run.Describe(),
                              targets::LastLines(run.output + run.errors)));
    }
    return profile;
  }

  Report Record(const Program& program) {
    for (int runs = 1;; ++runs) {
      const ScratchFolder folder;
      Samples samples = LoadSamples(Profile(program, folder), program,
                                    folder.path(), options_.limits);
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
