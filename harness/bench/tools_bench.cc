// The measuring tools of bench.h.
#include <malloc.h>
#include <sys/resource.h>

#include "harness/bench/bench.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "harness/runtime/runtimes.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/tally.h"
#include "support/text.h"

namespace plumbline::bench {
namespace {

double ChildrenSeconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) /
             1e6;
}

constexpr double kLongestRunSeconds = 1800;

}  // namespace

std::string Runtime(const std::string& need) {
  std::string folder = harness::RuntimeCache() + "/" + need;
  if (!IsDirectory(folder)) {
    throw InputError(Format("{} is missing; ci/bench installs it", folder));
  }
  return folder;
}

std::string PlumblineCommand() {
  return DirectoryName(harness::ProgramPath()) + "/plumbline";
}

std::string BuildRecorder(const std::string& folder, bool stripped) {
  std::vector<std::string> argv = {
      harness::DataRoot() + "/oracles/inlining/go/build",
      Runtime("go-1.26") + "/bin/go", folder + "/recorder"};
  if (stripped) argv.emplace_back("-ldflags=-s -w");
  OutputOf(argv);
  return argv[2];
}

Cost Timed(double units, const std::function<void()>& work) {
  const double start = Now(CLOCK_THREAD_CPUTIME_ID);
  work();
  return {Now(CLOCK_THREAD_CPUTIME_ID) - start, units};
}

Side Process(const std::string& name, const std::vector<std::string>& argv,
             const std::string& input, bool fails) {
  // A child's peak starts from its parent's, so the parent must be small.
  std::vector<std::string> timed = {
      "sh", "-c", R"(exec time -f '\n%M' "$@" <"$0" >/dev/null)", input};
  Append(timed, argv);
  const auto once = [=]() -> Cost {
    const double start = Now();
    const harness::Completed run = harness::Run({timed}, kLongestRunSeconds);
    const double seconds = Now() - start;
    const int code = run.status ? run.status->code : -1;
    if (fails ? code != kFinding && code != kCouldNotRun : !run.ok())
      throw InputError(
          Format("{} {}: {}", argv[0], run.Describe(), run.errors));
    const auto kibibytes = ParseNumber<int64_t>(Split(run.errors, "\n").back());
    return {seconds, 1, 1024 * static_cast<double>(kibibytes.value())};
  };
  return {name, once};
}

Row CommandRow(const std::string& work,
               const std::function<Job(size_t scale)>& job) {
  const auto side = [](const char* name, Job run, double scale) {
    run.words.insert(run.words.begin(), PlumblineCommand());
    return Side{
        name, [=] {
          Cost cost =
              Process(name, run.words, "/dev/null", run.fails).run_batch();
          cost.units = scale;
          return cost;
        }};
  };
  const Job large = job(10);
  Row row = {work, "usual size", side("10 times", large, 10),
             side("the usual size", job(1), 1), 0.5};
  const double input = static_cast<double>(large.input_size) / 0x1p20;
  row.limits = {{Format("peak MiB, for {:.1f} MiB of input", input),
                 row.ours.run_batch().bytes / 0x1p20, 64 + 10 * input}};
  return row;
}

std::string OutputOf(const std::vector<std::string>& argv) {
  return harness::MustRun({argv}, kLongestRunSeconds).output;
}

double CpuSecondsOf(const std::vector<std::string>& argv) {
  const double before = ChildrenSeconds();
  OutputOf(argv);
  return ChildrenSeconds() - before;
}

double HeapInUse() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

}  // namespace plumbline::bench
