// What a profiler can get wrong, in a dump or in its samples.
#ifndef HARNESS_PROBE_FAULT_H_
#define HARNESS_PROBE_FAULT_H_

#include "support/format.h"
#include "targets/engine/finding.h"

namespace plumbline::harness {

/// Where two would explain a sample as well, the earlier is blamed.
enum class Fault : uint8_t {
  kWrongLine,
  kWrongName,
  kWrongOrder,
  kMissingFrame,
  kExtraFrame,
  kImpossibleStack,  ///< Frames are missing, and others are extra.
  kExtraThread,
  kLostStack,
  kOutsideLoops,
  kMissingSamples,
  // From here on, no stack came of it.
  kCrashed,  ///< A signal, or an exit status other than 0.
  kHung,
  kBadOutput,
};

/// Its id is FAULT.PLACE, where the place is a program or a construct.
inline targets::Cause CauseOf(Fault fault, std::string_view place) {
  constexpr std::pair<const char*, const char*> kNames[] = {
      {"wrong_line", "a frame is on the wrong line"},
      {"wrong_name", "a frame has the wrong function or file"},
      {"wrong_order", "the frames are in the wrong order"},
      {"missing_frame", "a frame is missing"},
      {"extra_frame", "a frame is shown that the program does not have there"},
      {"impossible_stack", "the program cannot have this stack"},
      {"extra_thread", "a thread is shown that does not exist"},
      {"lost_stack", "a sample of the running program has none of its frames"},
      {"outside_loops",
       "most samples are outside the loops that take the time"},
      {"missing_samples",
       "code that runs in every round lacks most of its samples"},
      {"crashed", "the profiler crashed or gave up"},
      {"hung", "the profiler did not finish"},
      {"bad_output", "its output cannot be read"}};
  const auto [name, summary] = kNames[static_cast<size_t>(fault)];
  return {.id = Format("{}.{}", name, place),
          .summary = summary,
          .breakdown = fault >= Fault::kCrashed};
}

/// Makes it a warning, as its reproducer did not show it.
inline void MarkUnconfirmed(targets::Cause& cause, std::string_view why) {
  cause.id.insert(0, "unconfirmed.");
  cause.summary += Format(", {}", why);
  cause.warning = true;
}

}  // namespace plumbline::harness

#endif  // HARNESS_PROBE_FAULT_H_
