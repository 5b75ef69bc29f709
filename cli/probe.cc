
#include "harness/probe/dump/probe.h"
#include "cli/command.h"
#include "cli/report_options.h"
#include "harness/probe/all.h"
#include "harness/probe/sampled/shares.h"
#include "harness/probe/unwind/probe.h"
#include "support/error.h"
#include "support/python_version.h"

namespace plumbline::cli {
namespace {

namespace sampled = harness::sampled;

std::string LanguageNamed(std::string_view text) {
  const std::vector<std::string> all = sampled::Languages();
  return IsAmong(text, all) ? std::string(text) : "";
}

class Probe {
 public:
  int Run(CommandLine& arguments) {
    arguments
        .List(
            "PROFILER", "PROFILER", words_,
            "By name or path. To dump a parked Python: py-spy, pystack, "
            "austin, cpython, plumbline, or any command with {pid} in it that "
            "prints collapsed stacks or our JSON. To sample a running program: "
            "bun, datadog-pprof, deno, go, gperftools, heaptrack, jfr, memray, "
            "node, perf, pyinstrument, rbspy, stackprof, and the controls "
            "traceback and backtrace; or with --language python or --check "
            "time, py-spy, austin, cpython or plumbline. To unwind: perf or "
            "samply")
        .Reads("program");
    arguments.List("--python", "PYTHON", pythons_,
                   "A version or an interpreter's path (default: all found, or "
                   "python3 for sampling)");
    arguments.List(
        "--check", "NAME", checks_,
        "What to judge: stacks (the default); time or heap, which are each "
        "part's share of a program's time or bytes; steps, which has a "
        "profiler dump Python at every instruction; or unwind, which has perf "
        "or samply unwind a C++ program at every instruction");
    arguments.Flag(
        "--all", all_,
        "Put every installed profiler, or those of --language, side by side");
    arguments.Flag("--native", native_,
                   "Have it merge in native frames, and judge their order too");
    arguments.Text("--language", "LANGUAGE", language_,
                   "Judge samples of a program in c, cpp, go, java, "
                   "javascript, python, ruby or rust");
    arguments.Text(
        "--mode", "MODE", mode_,
        "Another way to run a sampling profiler, such as perf's dwarf");
    arguments.Number("--seed", seed_, 0, INT64_MAX,
                     "Which program to sample (default 1)");
    arguments.Text("--write-program", "DIR", write_program_,
                   "Only write that program, for you to record");
    arguments.Text("--program", "DIR", program_,
                   "With --profile: the folder from --write-program");
    arguments.Text("--profile", "FILE", profile_, "Judge this profile of it")
        .Reads("profile");
    arguments.Flag("--allocations", allocations_,
                   "With --profile: it counts allocations, not time");
    arguments.Text("--clock", "CLOCK", clock_,
                   "With a --profile of time: cpu or wall, whichever it claims "
                   "to measure");
    arguments.Number(
        "--rate", rate_, 1, 1'000'000,
        "And its samples a second, to count those that it dropped");
    arguments.Add({"--tolerance", "SHARE",
                   "The share of wrong samples that passes, such as 5% "
                   "(default 2%, or the driver's). For time and heap, the "
                   "percentage points by which a part may be off (default 5%)",
                   [&](const std::string& text) {
                     tolerance_ = ParseShare("--tolerance", text);
                   }});
    arguments.List("--only", "NAME", only_,
                   "Only this program, construct or part, which follows the "
                   "dot in a failure's id; may be repeated");
    arguments.Duration("--timeout", timeout_,
                       "How long one run of the profiler may take (default "
                       "20s, or 5m for sampling)");
    harness::DeclareProfileLimits(arguments, limits_);
    report_.Declare(arguments);
    arguments.Parse();

    if (all_ + !words_.empty() + !write_program_.empty() +
            !(program_ + profile_).empty() !=
        1)
      throw InputError(
          "give one of PROFILER, --all, --write-program, and --program with "
          "--profile");
    for (const std::string& check : checks_) {
      const std::vector<std::string> all = {"stacks", "time", "heap", "steps",
                                            "unwind"};
      if (!IsAmong(check, all)) FailUnknown("check", check, all);
    }
    if (all_) {
      RefuseIdleOptions(arguments.words);
      return report_.Deliver(harness::ProbeAll(Recording("")));
    }
    if (Checks("unwind")) return ProbeUnwinder(arguments.words);
    if (Checks("steps") && (words_.empty() || Samples() || native_))
      throw InputError(
          "--check steps is for a profiler that dumps Python, without "
          "--native");
    if (Checks("steps") && !Checks("stacks") && !only_.empty())
      throw InputError("--only has no effect on --check steps");
    RefuseIdleOptions(arguments.words);
    if (!words_.empty() && !Samples()) return ProbeParked(arguments.words);
    if (native_)
      throw InputError("--native is for a profiler that dumps a parked Python");
    if (!write_program_.empty()) return WriteProgram();
    report_.ReadKnown(
        arguments.words, LanguageNamed,
        "a language and a cause, such as 'c wrong_line.any_call'");
    return report_.Deliver(words_.empty()
                               ? harness::SideBySide{{JudgeProfile()}}
                               : ProbeSampler());
  }

 private:
  [[nodiscard]] bool Checks(const std::string& name) const {
    return checks_.empty() ? name == "stacks" : IsAmong(name, checks_);
  }

  void RefuseIdleOptions(const std::vector<std::string>& words) const {
    const auto refuse = [&](const char* options, const char* where) {
      for (std::string_view word : words) {
        if (word == "--") break;
        const std::string_view option = TakeWord(word, "=");
        if (IsAmong(option, Split(options, " ")))
          throw InputError(Format("{} has no effect {}", option, where));
      }
    };
    if (profile_.empty()) refuse("--clock --rate", "without --profile");
    if (all_)
      refuse(
          "--native --mode --only --allocations --known-failures "
          "--write-known-failures",
          "with --all");
    else if (Checks("unwind"))
      refuse(
          "--python --native --language --mode --seed --only --tolerance "
          "--allocations --max-size --max-records",
          "on --check unwind");
    else if (!write_program_.empty())
      refuse(
          "--python --mode --timeout --tolerance --allocations --json --junit "
          "--html "
          "--known-failures --write-known-failures --max-size --max-records",
          "with --write-program");
    else if (words_.empty())
      refuse("--python --mode --timeout --language --seed --only",
             "with --profile");
    else if (Samples())
      refuse("--allocations", "with a driver");
    else
      refuse("--tolerance --allocations --max-size --max-records",
             "on a dump; to sample, add --language python");
  }

  // A profiler that can do both dumps, unless it is asked to sample.
  [[nodiscard]] bool Samples() const {
    if (!language_.empty() || !mode_.empty() || seed_ || Checks("time") ||
        Checks("heap"))
      return true;
    return words_.size() == 1 &&
           HasDriver(harness::Driver::kSamples, words_[0]) &&
           !HasDriver(harness::Driver::kDumps, words_[0]);
  }

  int ProbeParked(const std::vector<std::string>& words) {
    const harness::dump::Profiler profiler(words_, native_,
                                           timeout_ > 0 ? timeout_ : 20);
    report_.ReadKnown(words, PythonBuildName);
    harness::Report report =
        harness::dump::Probe(profiler, harness::ChoosePythons(pythons_),
                             {Checks("stacks"), Checks("steps"), only_});
    if (!report.left_out.empty() &&
        HasDriver(harness::Driver::kSamples, Join(words_, " ")))
      report.left_out += " or time";
    return report_.Deliver({{report}});
  }

  int ProbeUnwinder(const std::vector<std::string>& words) {
    if (words_.size() != 1 || checks_.size() != 1)
      throw InputError("--check unwind takes a profiler, and no other check");
    RefuseIdleOptions(words);
    const harness::KnownFailures& known =
        report_.ReadKnown(words, [](std::string_view text) {
          return harness::SubjectWithSuite("unwind").suite->VariantName(text);
        });
    const harness::Conformance result =
        harness::ProbeUnwinder(words_[0], timeout_ > 0 ? timeout_ : 120,
                               report_.has_gate() ? &known : nullptr);
    return report_.Publish(result.report, result.findings);
  }

  [[nodiscard]] sampled::RecorderOptions Recording(
      const std::string& check) const {
    if (pythons_.size() > 1)
      throw InputError("--python: a sampling profiler takes one at a time");
    return {all_ ? "" : words_[0],
            mode_,
            language_,
            pythons_.empty() ? "" : harness::ResolvePython(pythons_[0]).path,
            static_cast<uint64_t>(seed_.value_or(1)),
            only_,
            timeout_ > 0 ? timeout_ : 300,
            tolerance_,
            limits_,
            check,
            checks_};
  }

  harness::SideBySide ProbeSampler() {
    if (words_.size() > 1)
      throw InputError(
          "to sample with a command of your own, use --write-program and then "
          "--profile");
    harness::SideBySide all;
    for (const char* check : {"stacks", "time", "heap"}) {
      if (Checks(check))
        all.reports.push_back(sampled::ProbeSampler(Recording(check)));
    }
    return all;
  }

  int WriteProgram() {
    if (language_.empty() || checks_.size() > 1)
      throw InputError(
          "--write-program needs --language, and takes one --check");
    const sampled::Program program =
        Checks("stacks")
            ? sampled::Generate(language_, seed_.value_or(1), only_)
            : sampled::GenerateParts(language_, checks_[0], seed_.value_or(1),
                                     only_);
    sampled::SaveProgram(program, write_program_);
    const std::string folder = ShellQuote(write_program_);
    PrintNote(Format(
        "Wrote {0}/{1} and {0}/program.json. In that folder:\n{2}  record: "
        "{3}\nThen: plumbline probe --program {0} --profile FILE{4}",
        folder, program.file,
        program.build.empty()
            ? ""
            : Format("  build:  {}\n", ShellCommand(program.build)),
        ShellCommand(program.run),
        Checks("time") ? " --clock cpu (or wall)" : ""));
    return kAllWell;
  }

  harness::Report JudgeProfile() {
    if (program_.empty() || profile_.empty())
      throw InputError("--program and --profile go together");
    const sampled::Program program = sampled::LoadProgram(program_);
    if (!checks_.empty() && checks_ != std::vector{program.check})
      throw InputError(Format("--check: the program in {} is for {}",
                              Printable(program_), program.check));
    if (program.check == "time" ? clock_ != "cpu" && clock_ != "wall"
                                : !clock_.empty() || rate_)
      throw InputError(
          "a profile for --check time needs --clock cpu or --clock wall, and "
          "no other takes --clock or --rate");
    if (program.check != "stacks") {
      if (allocations_) throw InputError("--allocations is for --check stacks");
      return JudgeShares(
          program, program_, profile_,
          {clock_.empty() ? "bytes" : clock_, rate_, tolerance_, limits_});
    }
    sampled::Samples samples =
        LoadSamples(profile_, program, program_, limits_);
    samples.of_allocations |= allocations_;
    harness::Report report = JudgeSamples(
        program, samples, tolerance_.value_or(sampled::kUsualTolerance));
    report.subject = profile_;
    for (harness::FailureGroup& group : report.groups) {
      const std::string construct = sampled::ConstructOf(group.id);
      if (group.warning) continue;
      group.example.push_back(
          {"smaller",
           Format("plumbline probe --language {} --only {} --write-program DIR",
                  program.language,
                  construct == sampled::kAnyCall ? "plain" : construct)});
    }
    return report;
  }

  std::vector<std::string> words_;
  std::vector<std::string> pythons_;
  std::vector<std::string> checks_;
  std::vector<std::string> only_;
  std::string language_;
  std::string mode_;
  std::optional<int64_t> seed_;
  std::string write_program_;
  std::string program_;
  std::string profile_;
  std::string clock_;
  std::optional<int64_t> rate_;
  std::optional<double> tolerance_;
  bool all_ = false;
  bool allocations_ = false;
  bool native_ = false;
  double timeout_ = 0;
  pprof::Limits limits_;
  ReportOptions report_;
};

const Registered<Command> kProbeCommand(
    {"probe", "Check an installed profiler against programs of ours",
     "plumbline probe py-spy --python 3.12\n"
     "plumbline probe --python 3.12 -- my-profiler --collapsed {pid}\n"
     "plumbline probe py-spy --python 3.12 --check steps\n"
     "plumbline probe perf --mode dwarf\n"
     "plumbline probe jfr --check time\n"
     "plumbline probe --all --language python --html profilers.html\n"
     "plumbline probe --language go --write-program app\n"
     "plumbline probe --program app --profile cpu.pb.gz",
     [](CommandLine& arguments) { return Probe().Run(arguments); }});

}  // namespace
}  // namespace plumbline::cli
