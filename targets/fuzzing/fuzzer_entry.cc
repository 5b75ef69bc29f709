// The entry points that libFuzzer, and AFL++'s driver for them, call.
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "support/error.h"
#include "support/format.h"
#include "targets/engine/subject.h"
#include "targets/fuzzing/arena.h"
#include "targets/fuzzing/hang_sampler.h"
#include "targets/fuzzing/record_mutator.h"

namespace plumbline::targets {

const char* FuzzTargetName();

namespace {

struct Job {
  const Target* target;
  std::string planted;
  bool replaying = std::getenv(kReplayVariable) != nullptr;
};

const Job& ThisJob() {
  static const Job job = [] {
    try {
      SubjectTarget found = FindTarget(FuzzTargetName());
      // In the archive, the fuzzers are links to one file.
      for (const SubjectTarget& each : AllTargets()) {
        if (each.target->name == program_invocation_short_name) found = each;
      }
      return Job{found.target, PlantedBugInEnvironment(*found.subject)};
    } catch (const InputError& error) {
      PrintNote(error.what());
      std::_Exit(2);
    }
  }();
  return job;
}

void Check(ByteView bytes, Laws laws) {
  const Job& job = ThisJob();
  const std::unique_ptr<Case> input = job.target->decode(bytes);
  input->laws = laws;
  const Verdict finding = input->Check(job.planted);
  if (!finding || IsPassedOver(finding->cause)) return;
  PrintFinding(*finding);
  std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  ThisJob();
  ReadCausesToPassOver();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // So that a fuzzer that is given one file misses nothing in it.
  static bool started = false;
  const bool first = !std::exchange(started, true);
  if (IsAflWarmUp({data, size})) return 0;
  SampleIfItHangs();
  const ByteView input(data, size);
  if (first || ThisJob().replaying) {
    Check(input, Laws());
    return 0;
  }
  const auto check = [&] { Check(input, Laws(input)); };
  // What the arena is left with may be a leak: let LeakSanitizer see it.
  if (RunInArena == nullptr || !RunInArena(check)) check();
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t max_size, unsigned seed) {
  return MutateForLibFuzzer(ThisJob().target->records, {data, max_size}, size,
                            seed);
}

}  // namespace plumbline::targets
