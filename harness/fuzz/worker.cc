#include "harness/fuzz/worker.h"

#include <chrono>
#include <csignal>
#include <filesystem>

#include "harness/fuzz/triage.h"
#include "harness/runtime/install.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/terminal.h"

namespace plumbline::harness {
namespace {

// libFuzzer stops only between inputs. If it is stuck in one, this lets its own
// alarm go off and save that input.
constexpr double kStopSeconds = 2 * kHangSeconds + 5;
constexpr const char* kPassedOverFile = "/passed-over";

std::string ReadIfThere(const std::string& path) {
  return Exists(path) ? ReadFile(path) : "";
}

double SecondsSinceWritten(const std::string& path) {
  const std::chrono::duration<double> age =
      std::filesystem::file_time_type::clock::now() -
      std::filesystem::last_write_time(path);
  return age.count();
}

Command LibFuzzerCommand(const Fuzzer& fuzzer, const WorkerPlan& plan,
                         const std::string& dictionary) {
  Command command{
      {fuzzer.program, plan.corpus, "-artifact_prefix=" + plan.folder + "/",
       Format("-max_len={}", fuzzer.target.target->max_input_size),
       Format("-timeout={}", kHangSeconds), "-print_final_stats=1",
       "-print_funcs=0", "-entropic_scale_per_exec_time=1"},
      // Triage names the functions later, once per cause. No leak is found with
      // fewer than two frames of each allocation's stack.
      {"ASAN_OPTIONS=symbolize=0:malloc_context_size=2",
       "UBSAN_OPTIONS=symbolize=0:halt_on_error=1:print_stacktrace=1"}};
  if (Exists(dictionary)) command.argv.push_back("-dict=" + dictionary);
  if (plan.seed) command.argv.push_back(Format("-seed={}", *plan.seed));
  return command;
}

Command AflCommand(const Fuzzer& fuzzer, const WorkerPlan& plan,
                   const std::string& dictionary) {
  if (!FindProgram("afl-fuzz"))
    throw InputError("afl-fuzz is not on PATH: install afl++");
  // `-c 0` uses the CmpLog that is built into the same binary.
  std::vector<std::string> argv(
      {"afl-fuzz", "-i", plan.corpus, "-o", DirectoryName(plan.folder), "-S",
       BaseName(plan.folder), "-c", "0", "-m", "none", "-t", "1000", "-G",
       std::to_string(fuzzer.target.target->max_input_size)});
  if (Exists(dictionary)) argv.insert(argv.end(), {"-x", dictionary});
  if (plan.seed) argv.insert(argv.end(), {"-s", std::to_string(*plan.seed)});
  argv.insert(argv.end(), {"--", fuzzer.program});
  // These spare us from changing any system setting. AFL++ sets the sanitizers'
  // options itself.
  std::vector<std::string> environment(
      {"AFL_NO_UI=1", "AFL_NO_COLOR=1", "AFL_SKIP_CPUFREQ=1",
       "AFL_NO_AFFINITY=1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
       "AFL_FAST_CAL=1", "AFL_SYNC_TIME=1", "AFL_CMPLOG_ONLY_NEW=1",
       "ASAN_OPTIONS", "UBSAN_OPTIONS"});
  if (plan.stop_at_crash) environment.emplace_back("AFL_BENCH_UNTIL_CRASH=1");
  const auto [header, record] = fuzzer.target.target->records;
  if (record > 0) {
    environment.push_back(Format("PLUMBLINE_RECORDS={} {}", header, record));
    environment.push_back("AFL_CUSTOM_MUTATOR_LIBRARY=" + FuzzerFolder() +
                          "/afl_mutator.so");
  }
  return {argv, environment};
}

}  // namespace

WorkerFiles ListWorkerFiles(const std::string& folder) {
  WorkerFiles files;
  for (const std::string& path : ListFiles(folder)) {
    const std::string name = BaseName(path);
    if (name.starts_with("crash-") || name.starts_with("leak-"))
      files.crashes.push_back(path);
    if (name.starts_with("timeout-") || name.starts_with("oom-") ||
        name.starts_with("stopped-"))
      files.suspects.push_back(path);
  }
  const auto add = [&](const std::string& child,
                       std::vector<std::string>& paths) {
    for (const std::string& path : ListFiles(child)) {
      const std::string name = BaseName(path);
      if (!name.starts_with("id") || Contains(name, "orig:")) continue;
      // AFL++ takes a child that someone killed for a crash.
      const bool killed = Contains(name, "sig:09") || Contains(name, "sig:15");
      (killed ? files.suspects : paths).push_back(path);
    }
  };
  // A resumed AFL++ renames its folders to crashes.DATE and hangs.DATE.
  for (const std::string& child : ListDirectory(folder)) {
    const std::string name = BaseName(child);
    if (!IsDirectory(child)) continue;
    if (name == "queue") add(child, files.discoveries);
    if (name.starts_with("crashes")) add(child, files.crashes);
    if (name.starts_with("hangs")) add(child, files.suspects);
  }
  const std::string passed_over = ReadIfThere(folder + kPassedOverFile);
  for (const std::string_view entry : Split(passed_over, "\n"))
    files.passed_over.emplace(entry);
  return files;
}

Worker::Worker(Fuzzer fuzzer, WorkerPlan plan)
    : fuzzer_(std::move(fuzzer)), plan_(std::move(plan)) {
  MakeDirectories(plan_.folder);
  MakeDirectories(plan_.corpus);
  const bool afl = fuzzer_.engine == Engine::kAfl;
  // AFL++ cannot start from nothing.
  if (afl && ListFiles(plan_.corpus).empty()) {
    WriteFileAtomically(plan_.corpus + "/zero", std::string(1, '\0'));
  }
  Command command = (afl ? AflCommand : LibFuzzerCommand)(
      fuzzer_, plan_, fuzzer_.target.Dictionary(DataRoot()));
  Append(command.environment, fuzzer_.Environment(plan_.passed_over));
  WriteFileAtomically(plan_.folder + kPassedOverFile,
                      Join(plan_.passed_over, "\n"), Durability::kUnsynced);
  command.log = plan_.folder + "/log";
  process_.emplace(command);
}

Worker::~Worker() {
  // Killed outright, afl-fuzz would leave its children behind.
  const int pending = ClearInterrupt();
  try {
    Stop();
  } catch (const Interrupted&) {
    return;
  }
  if (pending != 0) std::raise(pending);
}

WorkerStats Worker::Stats() const {
  const std::string log = ReadIfThere(plan_.folder + "/log");
  if (fuzzer_.engine == Engine::kLibFuzzer)
    return ReadLibFuzzerStats(log, seconds(), died_);
  return ReadAflStats(log, ReadIfThere(plan_.folder + "/fuzzer_stats"),
                      ReadIfThere(plan_.folder + "/plot_data"), seconds());
}

bool Worker::Ended(double deadline) {
  if (ended_) return true;
  const std::optional<ExitStatus> status = process_->Wait(deadline);
  if (!status) return false;
  ended_ = Now();
  const WorkerFiles files = ListWorkerFiles(plan_.folder);
  died_ = !files.crashes.empty() || !files.suspects.empty();
  // It may have lain dead while another's finding was minimised.
  if (died_ && fuzzer_.engine == Engine::kLibFuzzer) {
    constexpr double kShortestLife = 0.05;
    const double last_line = Now() - SecondsSinceWritten(plan_.folder + "/log");
    ended_ = std::min(Now(), std::max(last_line, started_ + kShortestLife));
  }
  if (!files.crashes.empty()) return true;
  const std::string log = WithoutColour(ReadIfThere(plan_.folder + "/log"));
  // AFL++ gives up if the stand-in for an empty corpus is itself a finding.
  if (Exists(plan_.corpus + "/zero") &&
      Contains(log, "crashed with one of the test cases")) {
    WriteFileAtomically(plan_.folder + "/crash-zero",
                        ReadFile(plan_.corpus + "/zero"));
    return true;
  }
  // Of the two, only libFuzzer ends at an input that is slow or large.
  if (fuzzer_.engine == Engine::kLibFuzzer && !files.suspects.empty() &&
      !WasKilled(*status))
    return true;
  constexpr size_t kShownLog = 1200;
  last_words_ =
      Format("it {}. Its log ends:\n{}", status->Describe(),
             log.substr(log.size() - std::min(log.size(), kShownLog)));
  return true;
}

void Worker::Stop() {
  if (ended_) return;
  const bool is_afl = fuzzer_.engine == Engine::kAfl;
  // Each leads a process group, in which afl-fuzz may leave a stopped child.
  const std::string fork_servers =
      is_afl
          ? ReadIfThere(Format("/proc/{0}/task/{0}/children", process_->pid()))
          : "";
  process_->Signal(is_afl ? SIGTERM : SIGUSR1);
  process_->Wait(Now() + kStopSeconds);
  for (const std::string_view server : Split(fork_servers, " "))
    kill(-ParseNumber<pid_t>(server).value(), SIGKILL);
  process_.reset();
  ended_ = Now();
  const WorkerFiles files = ListWorkerFiles(plan_.folder);
  died_ = !files.suspects.empty();
  // A search for leaks that our signal cut into counts only if it repeats.
  for (const std::string& path : files.crashes) {
    if (BaseName(path).starts_with("leak-"))
      std::filesystem::rename(path,
                              plan_.folder + "/stopped-" + BaseName(path));
  }
}

void Restarts::Note(const Worker& worker, Progress& progress) {
  constexpr int kMostKills = 10;
  const std::string name = Printable(worker.fuzzer().Name());
  int& kills = kills_in_a_row_[name];
  kills = worker.killed() ? kills + 1 : 0;
  if (kills == kMostKills) {
    throw InputError(
        Format("{} ended {} times in a row with no finding. The last time, {}",
               name, kills, worker.last_words()));
  }
  if (worker.killed())
    progress.Note(name + " ended with no finding; restarting it");
}

}  // namespace plumbline::harness
