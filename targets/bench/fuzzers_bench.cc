// Each fuzzer against release 0.1.0's, on that release's seeds.
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/bench/bench.h"
#include "targets/engine/subject.h"

namespace plumbline::bench {
namespace {

constexpr const char* kRelease = "plumbline-95e8864";
constexpr double kBatchSeconds = 0.25;
constexpr double kAlreadyFast = 1.0 / 20'000;  // Seconds for an execution.

double ChildrenSeconds() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) /
             1e6;
}

// A fuzzer that runs each of its inputs over and over. Both sides agree that
// the inputs pass, or OutputOf throws.
class Runner {
 public:
  Runner(std::string program, const std::string& folder)
      : argv_(ListFiles(folder)) {
    inputs_ = static_cast<double>(argv_.size());
    argv_.insert(argv_.begin(), {std::move(program), "-runs"});
    start_ = std::min({Seconds(1), Seconds(1), Seconds(1)});
    while (Seconds(1 + runs_) - start_ < kBatchSeconds) runs_ *= 2;
    Batch();
  }

  Side AsSide(const std::string& name) {
    return {name, [this] { return Batch(); }};
  }

  /// The median so far.
  double SecondsEach() {
    std::sort(each_.begin(), each_.end());
    return each_[each_.size() / 2];
  }

 private:
  double Seconds(size_t runs) {
    argv_[1] = Format("-runs={}", runs);
    const double before = ChildrenSeconds();
    OutputOf(argv_);
    return ChildrenSeconds() - before;
  }

  Cost Batch() {
    const Cost cost = {Seconds(1 + runs_) - start_,
                       inputs_ * static_cast<double>(runs_)};
    each_.push_back(cost.seconds / cost.units);
    return cost;
  }

  std::vector<std::string> argv_;
  double inputs_ = 0;
  double start_ = 0;  // Starting, and running each input once.
  size_t runs_ = 1;
  std::vector<double> each_;
};

Side GeometricMean(const std::string& name,
                   const std::vector<double>& seconds) {
  double logs = 0;
  for (const double each : seconds) logs += std::log(each);
  const Cost mean = {std::exp(logs / static_cast<double>(seconds.size()))};
  return {name, [mean] { return mean; }};
}

void AgainstTheRelease(const Measure& measure) {
  const std::string release = Runtime(kRelease);
  std::vector<double> our_seconds;
  std::vector<double> old_seconds;
  for (const targets::SubjectTarget& entry : targets::AllTargets()) {
    const std::string& name = entry.target->name;
    const std::string seeds = entry.SeedFolder(release);
    if (!IsDirectory(seeds)) continue;  // It is newer than the release.
    Runner ours(Format("{}/{}", harness::FuzzerFolder(), name), seeds);
    Runner old(Format("{}/bin/{}", release, name), seeds);
    const bool counts = old.SecondsEach() > kAlreadyFast;
    measure({name, "execution", ours.AsSide("ours"), old.AsSide("0.1.0"),
             counts ? 3.0 : 1.0});
    if (!counts) continue;
    our_seconds.push_back(ours.SecondsEach());
    old_seconds.push_back(old.SecondsEach());
  }
  if (our_seconds.empty()) return;
  measure(
      {Format("geometric mean of {}", Counted(our_seconds.size(), "target")),
       "execution", GeometricMean("ours", our_seconds),
       GeometricMean("0.1.0", old_seconds), 10});
}

void AgainstTheLimit(const Measure& measure) {
  const std::string name = "linetable_py311_raw";
  const std::string seeds =
      targets::FindTarget(name).SeedFolder(harness::DataRoot());
  Runner ours(Format("{}/{}", harness::FuzzerFolder(), name), seeds);
  Runner bare(DirectoryName(PlumblineCommand()) + "/bare_lookup", seeds);
  measure({name, "execution", ours.AsSide("ours"), bare.AsSide("a bare lookup"),
           0.25});
}

const Registered<Benchmark> kRatios({"fuzzers/release",
                                     {kRelease},
                                     AgainstTheRelease});
const Registered<Benchmark> kLimit({"fuzzers/limit", {}, AgainstTheLimit});

}  // namespace
}  // namespace plumbline::bench
