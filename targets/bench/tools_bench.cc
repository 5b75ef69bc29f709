// The measuring tools of bench.h.
#include <malloc.h>

#include <ctime>

#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "harness/runtime/pythons.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "support/text.h"
#include "targets/bench/bench.h"

namespace plumbline::bench {
namespace {

double ThreadSeconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) / 1e9;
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

Cost Timed(double units, const std::function<void()>& work) {
  const double start = ThreadSeconds();
  work();
  return {ThreadSeconds() - start, units};
}

Cost TimedProcess(const std::vector<std::string>& argv) {
  // A child's peak starts from its parent's, so the parent must be small.
  std::vector<std::string> timed = {"time", "--format=\\n%M"};
  timed.insert(timed.end(), argv.begin(), argv.end());
  const double start = Now();
  const harness::Completed run = harness::MustRun({timed}, kLongestRunSeconds);
  const double seconds = Now() - start;
  const auto kibibytes = ParseNumber<int64_t>(Split(run.errors, "\n").back());
  return {seconds, 1, 1024 * static_cast<double>(kibibytes.value())};
}

std::string OutputOf(const std::vector<std::string>& argv) {
  return harness::MustRun({argv}, kLongestRunSeconds).output;
}

double HeapInUse() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

}  // namespace plumbline::bench
