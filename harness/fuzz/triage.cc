#include "harness/fuzz/triage.h"

#include <csignal>

#include "harness/report/environment.h"
#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "support/tally.h"
#include "targets/engine/input_case.h"
#include "targets/engine/subject.h"

namespace plumbline::harness {
namespace {

// A regression file may hold a whole profile.
constexpr double kRegressionSeconds = 120;
constexpr double kMinimiseSeconds = 5;

std::string ReplayProgram() { return FuzzerFolder() + "/replay"; }

Command Traced(Command command, bool symbolize) {
  Append(command.environment,
         StackTraceSettings(symbolize, "abort_on_error=0",
                            "abort_on_error=0:halt_on_error=1"));
  return command;
}

// Tries again if it is killed.
Completed RunChild(Command command, bool symbolize, double seconds) {
  command = Traced(std::move(command), symbolize);
  const Completed run = Run(command, seconds);
  return run.status && WasKilled(*run.status) ? Run(command, seconds) : run;
}

[[noreturn]] void FailToRun(const Command& command, const Completed& run) {
  throw InputError(std::string(
      Trim(Format("{} could not run: it {}\n{}", Printable(command.argv[0]),
                  run.Describe(), targets::LastLines(run.errors)))));
}

void RunControl(const Command& control) {
  const Completed run = RunChild(control, true, kHangSeconds);
  if (!run.ok()) FailToRun(control, run);
}

// Of a program whose control has passed.
Crash CrashOf(const Command& command, const Completed& failed) {
  if (const auto crash = targets::ReadCrash(failed.errors)) return *crash;
  if (!failed.status) return targets::ReadHang("");
  if (WasKilled(*failed.status)) {
    throw ReplayKilled(
        Format("{} {}, twice", Printable(command.argv[0]), failed.Describe()));
  }
  // 126 and 127 are a shell's and the dynamic linker's.
  const int code = failed.status->code;
  if (code == kCouldNotRun || code == 126 || code == 127)
    FailToRun(command, failed);
  return {failed.Describe(), targets::LastLines(failed.errors)};
}

}  // namespace

bool WasKilled(const ExitStatus& status) {
  constexpr int kLibFuzzerInterrupted = 72;
  return status.signal == SIGKILL || status.signal == SIGTERM ||
         status.signal == SIGINT || status.signal == SIGHUP ||
         status.code == kLibFuzzerInterrupted;
}

// In the scratch folder, as libFuzzer may write the input again where it runs.
Replayer::Replayer(Fuzzer fuzzer)
    : fuzzer_(std::move(fuzzer)),
      command_{{fuzzer_.program}, fuzzer_.Environment(), scratch_.path()},
      control_(command_) {
  command_.environment.push_back(Format("{}=1", targets::kReplayVariable));
  if (fuzzer_.users || Exists(fuzzer_.program)) {
    control_.argv.push_back(scratch_.Write("warm-up", targets::kAflWarmUp));
  } else {
    command_.argv = {ReplayProgram(), fuzzer_.target.target->name};
    control_.argv = {ReplayProgram(), "--list"};
  }
}

void Replayer::RequireStart() {
  RunControl(control_);
  started_ = true;
}

Command Replayer::CommandFor(const std::vector<std::string>& paths,
                             const PassedOver& passed_over) const {
  Command command = command_;
  // Of two entries for one name, the later holds.
  Append(command.environment, fuzzer_.Environment(passed_over));
  for (const std::string& path : paths) command.argv.push_back(RealPath(path));
  return command;
}

std::optional<Crash> Replayer::RunOn(const std::vector<std::string>& paths,
                                     bool symbolize,
                                     const PassedOver& passed_over) {
  const Command command = CommandFor(paths, passed_over);
  const Completed run = RunChild(command, symbolize, kHangSeconds);
  if (run.ok()) return std::nullopt;
  if (!started_ || !targets::ReadCrash(run.errors)) RequireStart();
  return CrashOf(command, run);
}

std::optional<Crash> Replayer::FirstCause(const std::string& input,
                                          const PassedOver& passed_over) {
  const std::string path = scratch_.Write("input", input);
  if (!hangs_.empty()) {
    const Crash slow = PlaceHang(Traced(CommandFor({path}, passed_over), true));
    if (!slow.id.empty() && hangs_.contains(slow.cause)) return slow;
  }
  std::optional<Crash> quick = RunOn({path}, false, passed_over);
  if (quick && quick->kind == Crash::kHang) {
    quick = PlaceHang(Traced(CommandFor({path}, passed_over), true));
    hangs_.insert(quick->cause);
    return quick;
  }
  if (!quick || quick->id.empty()) return quick;
  if (!symbolized_.contains(quick->signature)) {
    const std::optional<Crash> again = RunOn({path}, true, passed_over);
    if (!again) return quick;
    symbolized_[quick->signature] = *again;
  }
  return symbolized_.at(quick->signature);
}

std::vector<Crash> Replayer::Causes(const std::string& input) {
  std::vector<Crash> causes;
  PassedOver seen;
  while (const std::optional<Crash> crash = FirstCause(input, seen)) {
    if (!seen.insert(fuzzer_.PassOverEntry(input, crash->cause)).second) break;
    causes.push_back(*crash);
    if (crash->kind != Crash::kCheck) break;
  }
  return causes;
}

bool Replayer::Pass(const std::vector<std::string>& paths,
                    const PassedOver& passed_over) {
  return !RunOn(paths, false, passed_over);
}

FailingInput Replayer::Minimise(const FailingInput& failing) try {
  const std::string& cause = failing.crash.cause;
  // Each try would take as long.
  if (failing.crash.kind == Crash::kHang) return failing;
  PassedOver before;
  for (const Crash& crash : Causes(failing.bytes)) {
    if (crash.cause == cause) break;
    before.insert(fuzzer_.PassOverEntry(failing.bytes, crash.cause));
  }
  // A wrong answer may be known for one variant and new for another.
  const std::string variant = fuzzer_.VariantOf(failing.bytes);
  const auto fails = [&](const std::string& input) {
    if (failing.crash.kind == Crash::kCheck &&
        fuzzer_.VariantOf(input) != variant)
      return false;
    const std::optional<Crash> crash = FirstCause(input, before);
    return crash && crash->cause == cause;
  };
  const std::string small = ShrinkInput(*fuzzer_.target.target, failing.bytes,
                                        fails, kMinimiseSeconds);
  const std::optional<Crash> again =
      RunOn({scratch_.Write("input", small)},
            failing.crash.kind != Crash::kCheck, before);
  return again && again->cause == cause ? FailingInput{small, *again} : failing;
} catch (const InputError&) {
  return failing;  // It stands, whatever became of a smaller input.
}

std::string ShrinkInput(const targets::Target& target, const std::string& input,
                        const std::function<bool(const std::string&)>& fails,
                        double seconds) {
  const auto bytes = [](const targets::CasePtr& each) {
    return static_cast<const targets::InputCase&>(*each).bytes();
  };
  std::set<std::string> tried;  // Each try costs a process.
  return bytes(targets::Shrink(
      std::make_shared<targets::InputCase>(target, input),
      [&](const targets::CasePtr& each) {
        return tried.insert(Fingerprint(bytes(each))).second &&
               fails(bytes(each));
      },
      seconds));
}

std::optional<Crash> ReplayRegression(const std::string& text,
                                      const std::string& planted) {
  const ScratchFolder scratch;
  const Command command{
      {ReplayProgram(), "--regression", scratch.Write("case.json", text)},
      {PlantedSetting(planted)}};
  const Completed run = RunChild(command, true, kRegressionSeconds);
  if (run.ok()) return std::nullopt;
  RunControl({{ReplayProgram(), "--list"}});
  return CrashOf(command, run);
}

}  // namespace plumbline::harness
