// The entry points that libFuzzer, and AFL++'s driver for them, call.
#include <cstdlib>

#include "support/error.h"
#include "support/format.h"
#include "targets/engine/afl_warm_up.h"
#include "targets/engine/subject.h"

namespace plumbline::targets {

const char* FuzzTargetName();

namespace {

struct Job {
  const Target* target;
  std::string planted;
};

const Job& ThisJob() {
  static const Job job = [] {
    try {
      const SubjectTarget found = FindTarget(FuzzTargetName());
      return Job{found.target, PlantedBugInEnvironment(*found.subject)};
    } catch (const InputError& error) {
      PrintNote(error.what());
      std::_Exit(2);
    }
  }();
  return job;
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  ThisJob();
  ReadCausesToPassOver();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (IsAflWarmUp({data, size})) return 0;
  const Job& job = ThisJob();
  const std::unique_ptr<Case> input = job.target->decode({data, size});
  if (const Verdict finding = input->Check(job.planted)) {
    if (IsPassedOver(finding->cause)) return 0;
    PrintFinding(*finding);
    std::abort();
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return MutateForLibFuzzer(ThisJob().target->records, {data, max_size}, size,
                            seed);
}

}  // namespace plumbline::targets
