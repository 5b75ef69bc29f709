// A fuzzer against one that only calls the decoder.
#include <sys/resource.h>

#include <algorithm>

#include "harness/bench/bench.h"
#include "harness/runtime/install.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/subject.h"

namespace plumbline::bench {
namespace {

constexpr double kBatchSeconds = 0.25;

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
  }

  Side AsSide(const std::string& name) {
    return {name, [this] { return Batch(); }};
  }

 private:
  double Seconds(size_t runs) {
    argv_[1] = Format("-runs={}", runs);
    const double before = ChildrenSeconds();
    OutputOf(argv_);
    return ChildrenSeconds() - before;
  }

  Cost Batch() {
    return {Seconds(1 + runs_) - start_, inputs_ * static_cast<double>(runs_)};
  }

  std::vector<std::string> argv_;
  double inputs_ = 0;
  double start_ = 0;  // Starting, and running each input once.
  size_t runs_ = 1;
};

void AgainstTheLimit(const Measure& measure) {
  const std::string name = "linetable_py311_raw";
  const std::string seeds =
      targets::FindTarget(name).SeedFolder(harness::DataRoot());
  Runner ours(Format("{}/{}", harness::FuzzerFolder(), name), seeds);
  Runner bare(DirectoryName(PlumblineCommand()) + "/bare_lookup", seeds);
  measure({name, "execution", ours.AsSide("ours"), bare.AsSide("a bare lookup"),
           0.25});
}

const Registered<Benchmark> kLimit({"fuzzers/limit", {}, AgainstTheLimit});

}  // namespace
}  // namespace plumbline::bench
