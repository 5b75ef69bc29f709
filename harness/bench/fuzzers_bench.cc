// A fuzzer against one that only calls the decoder, and the slowest against an
// earlier commit's.
#include <algorithm>

#include "harness/bench/bench.h"
#include "harness/runtime/install.h"
#include "harness/runtime/runtimes.h"
#include "support/error.h"
#include "support/files.h"
#include "support/format.h"
#include "targets/engine/subject.h"

namespace plumbline::bench {
namespace {

constexpr double kBatchSeconds = 0.25;
constexpr const char* kEarlier = "fuzzers-24f9335";

// A fuzzer that runs each of its inputs over and over. Both sides agree that
// the inputs pass, or CpuSecondsOf throws.
Side Rerunning(const std::string& name, const std::string& program,
               const std::vector<std::string>& inputs) {
  const auto seconds = [=](size_t runs) {
    std::vector<std::string> argv = {program, Format("-runs={}", runs)};
    Append(argv, inputs);
    return CpuSecondsOf(argv);
  };
  // Starting, and running each input once.
  const double start = std::min({seconds(1), seconds(1), seconds(1)});
  size_t runs = 1;
  while (seconds(1 + runs) - start < kBatchSeconds) runs *= 2;
  const auto units = static_cast<double>(inputs.size() * runs);
  return {name, [=] { return Cost{seconds(1 + runs) - start, units}; }};
}

void AgainstTheLimit(const Measure& measure) {
  const std::string name = "linetable_py311_raw";
  const std::vector<std::string> seeds =
      ListFiles(targets::FindTarget(name).SeedFolder(harness::DataRoot()));
  const std::string bare = DirectoryName(PlumblineCommand()) + "/bare_lookup";
  measure({name, "execution",
           Rerunning("ours", harness::FuzzerFolder() + "/" + name, seeds),
           Rerunning("a bare lookup", bare, seeds), 0.25});
}

void AgainstTheEarlier(const Measure& measure) {
  const std::string earlier = harness::RuntimeCache() + "/" + kEarlier;
  if (!IsDirectory(earlier)) throw Unavailable("git lacks the earlier commit");
  for (const std::string name :
       {"pprof_merge", "pprof_roundtrip", "inlining_structured"}) {
    const std::vector<std::string> seeds =
        ListFiles(targets::FindTarget(name).SeedFolder(earlier));
    measure({name, "execution",
             Rerunning("ours", harness::FuzzerFolder() + "/" + name, seeds),
             Rerunning(kEarlier, Format("{}/bin/{}", earlier, name), seeds),
             2});
  }
}

const Registered<Benchmark> kSlowest({"fuzzers/slowest",
                                      {kEarlier},
                                      AgainstTheEarlier});
const Registered<Benchmark> kLimit({"fuzzers/limit", {}, AgainstTheLimit});

}  // namespace
}  // namespace plumbline::bench
