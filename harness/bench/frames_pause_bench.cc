// How long one dump holds a program up, as that program measures it.
#include "harness/bench/bench.h"
#include "harness/process/subprocess.h"
#include "harness/runtime/install.h"
#include "support/clock.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::bench {
namespace {

void Pauses(const Measure& measure) {
  harness::Subprocess child(
      {{Runtime("python-3.12") + "/bin/python", "-B",
        harness::DataRoot() + "/oracles/frames/stalls.py"}});
  const auto longest_stall = [&] {
    child.Send("\n");
    return ParseNumber<int64_t>(child.ReadLine(Now() + 60).value_or(""))
        .value();
  };
  for (const bool native : {false, true}) {
    const auto side = [&](const char* name, std::vector<std::string> words) {
      words.push_back(Format("--pid={}", child.pid()));
      if (native) words.emplace_back("--native");
      return Side{
          name, [=] {
            longest_stall();
            if (!Contains(OutputOf(words), "descend"))
              throw Mismatch("a dump lacks the stacks");
            // As if 1,000 times: stalls are so short that filling the
            // minimum time with them would take hours.
            return Cost{static_cast<double>(longest_stall()) / 1e6, 1000};
          }};
    };
    measure({native ? "The same pause, with native frames"
                    : "Pause for a dump of 9 threads",
             "pause", side("plumbline stacks", {PlumblineCommand(), "stacks"}),
             side("py-spy 0.4.2",
                  {Runtime("py-spy-0.4.2") + "/bin/py-spy", "dump"}),
             1});
  }
}

const Registered<Benchmark> kPauses({"frames/pause",
                                     {"python-3.12", "py-spy-0.4.2"},
                                     Pauses});

}  // namespace
}  // namespace plumbline::bench
