#include "harness/probe/sampled/recorder.h"

#include <algorithm>
#include <set>

#include "harness/probe/sampled/generate.h"
#include "harness/process/scratch.h"
#include "harness/process/subprocess.h"
#include "harness/report/progress.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness::sampled {
namespace {

// A busy machine can leave a run with too few samples.
constexpr int kMostRuns = 3;

struct Script {
  std::string language;
  std::string profiler;
  std::string mode;
  std::string path;
};

std::vector<Script> Scripts() {
  std::vector<Script> scripts;
  for (const std::string& language : Languages()) {
    for (const std::string& path :
         ListFiles(DataRoot() + "/probe/drivers/" + language, ".sh")) {
      const std::string name = BaseName(path);
      const std::vector<std::string_view> parts = Split(name, ".");
      scripts.push_back({language, std::string(parts[0]),
                         std::string(parts.size() > 2 ? parts[1] : ""), path});
    }
  }
  return scripts;
}

Script ChooseScript(const RecorderOptions& options) {
  const std::string profiler = BaseName(options.profiler);
  std::vector<std::string> modes;
  for (const Script& script : Scripts()) {
    if (script.profiler != profiler) continue;
    if (!options.language.empty() && options.language != script.language)
      throw InputError(Format("--language {}: {} is for {}",
                              Excerpt(options.language), profiler,
                              script.language));
    if (script.mode == options.mode) return script;
    modes.push_back(script.mode.empty() ? "no --mode" : script.mode);
  }
  if (modes.empty())
    FailUnknown("driver for the sampling profiler", profiler,
                SamplingProfilers());
  FailUnknown("mode", options.mode, modes);
}

class Recorder {
 public:
  explicit Recorder(const RecorderOptions& options)
      : options_(options), script_(ChooseScript(options)) {
    if (Contains(options.profiler, "/")) {
      if (!IsExecutable(options.profiler))
        throw InputError(Printable(options.profiler) +
                         " is not an executable file");
      setup_ = Format("PATH={}:$PATH\n",
                      ShellQuote(RealPath(DirectoryName(options.profiler))));
    }
    const std::string text = ReadFile(script_.path);
    if (!options.python.empty()) {
      if (!Contains(text, "PYTHON"))
        throw InputError(
            Format("--python does not apply to {}", script_.profiler));
      setup_ += Format("PYTHON={}\n", ShellQuote(options.python));
    }
    for (std::string_view line : SplitLines(text)) {
      if (!line.starts_with("# ")) commands_ += Format("{}\n", line);
      if (line == "# accuracy exact") accuracy_ = Accuracy::kExact;
      if (line == "# accuracy inexact") accuracy_ = Accuracy::kInexact;
      if (line.starts_with("# version ")) version_command_ = line.substr(10);
      if (!line.starts_with("# needs ")) continue;
      for (const std::string_view program : Split(line.substr(8), " ")) {
        if (!Shell(Format("command -v {}", program), "").ok())
          throw InputError(Format("{} is not on PATH", program));
      }
    }
  }

  Report Run() {
    Report report =
        Record(Generate(script_.language, options_.seed, options_.constructs));
    report.partial = !options_.constructs.empty();
    report.subject = script_.profiler;
    const std::string said = Shell(version_command_, "").output;
    for (const std::string_view word : Split(said, " ,\n")) {
      if (!Contains(word, ".")) continue;
      report.subject += " " + Excerpt(word, 30);
      break;
    }
    if (!script_.mode.empty()) report.subject += " --mode " + script_.mode;
    for (const std::string& each : options_.constructs)
      report.subject += " --only " + each;
    for (FailureGroup& group : report.groups) {
      if (group.warning) continue;
      const Again again = Confirm(group);
      if (again == Again::kShown) continue;
      group.warning = true;
      group.id.insert(0, "unconfirmed.");
      group.summary += again == Again::kAbsent
                           ? ", but not with another seed"
                           : ", and another seed's profile could not be judged";
      if (again == Again::kUnjudged && report.rows.size() == 1)
        report.rows.push_back({"another seed", VersionRow::kCouldNotRun});
    }
    return report;
  }

 private:
  enum class Again : uint8_t { kShown, kAbsent, kUnjudged };

  [[nodiscard]] Completed Shell(const std::string& commands,
                                const std::string& folder) const {
    // Debug files would otherwise be sought on the network.
    return harness::Run(
        {{"sh", "-ec", setup_ + commands}, {"DEBUGINFOD_URLS"}, folder},
        options_.timeout);
  }

  [[nodiscard]] std::string CommandsFor(const Program& program) const {
    return (program.build.empty() ? "" : ShellCommand(program.build) + "\n") +
           commands_;
  }

  Report Record(const Program& program) {
    for (int runs = 1;; ++runs) {
      progress_.Show(
          Format("probe: {} is recording a program", script_.profiler));
      const ScratchFolder folder;
      SaveProgram(program, folder.path());
      const Completed run = Shell(CommandsFor(program), folder.path());
      const std::string profile = folder.path() + "/profile";
      // Some profilers exit with an error when their program ends first.
      if (!run.status || RegularFileSize(profile).value_or(0) == 0) {
        throw InputError(Format("{} wrote no profile: it {}\n{}",
                                script_.profiler, run.Describe(),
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
          Generate(script_.language, options_.seed + 1,
                   size == Size::kWhole ? options_.constructs : branch, size);
      report = Record(program);
      for (const FailureGroup& again : report.groups) {
        if (again.warning || Split(again.id, ".")[0] != parts[0]) continue;
        group.example = again.example;
        group.example.push_back({program.file, program.text});
        group.example.push_back({"commands", setup_ + CommandsFor(program)});
        return Again::kShown;
      }
    }
    return report.rows[0].state == VersionRow::kRan ? Again::kAbsent
                                                    : Again::kUnjudged;
  }

  const RecorderOptions& options_;
  Script script_;
  std::string setup_;
  std::string commands_;
  std::string version_command_;
  Accuracy accuracy_ = Accuracy::kUsual;
  Progress progress_;
};

}  // namespace

std::vector<std::string> SamplingProfilers() {
  std::set<std::string> names;
  for (const Script& script : Scripts()) names.insert(script.profiler);
  return {names.begin(), names.end()};
}

Report ProbeSampler(const RecorderOptions& options) {
  return Recorder(options).Run();
}

}  // namespace plumbline::harness::sampled
