#include "harness/bench/bench.h"
#include "harness/process/scratch.h"
#include "support/format.h"

namespace plumbline::bench {
namespace {

void Explain(const Measure& measure) {
  const harness::ScratchFolder scratch;
  for (const bool json : {false, true}) {
    measure(CommandRow(json ? "explain --json" : "explain", [&](size_t scale) {
      const std::string table(20'000 * scale,
                              '\xf8');  // Each byte is an entry.
      Job job = {{"explain", "@" + scratch.Write(std::to_string(scale), table),
                  "--as", "raw", "--python", "3.12"},
                 table.size()};
      if (json) job.words.emplace_back("--json");
      return job;
    }));
  }
}

// What a child prints is not input: it earns no memory.
void Floods(const Measure& measure) {
  measure(CommandRow("probe, of a profiler that floods", [](size_t scale) {
    return Job{
        {"probe", "--python", "python3", "--only", "calls", "--timeout", "3",
         "--", "sh", "-c", Format("yes {{pid}} | head -c {}00M", scale)},
        0,
        true};
  }));
  measure(CommandRow("conform, of an adapter that floods", [](size_t scale) {
    return Job{{"conform", "--versions", "3.12", "--", "head", "-c",
                Format("{}00M", scale), "/dev/zero"},
               0,
               true};
  }));
}

const Registered<Benchmark> kExplain({"commands/explain", {}, Explain});
const Registered<Benchmark> kFloods({"commands/floods", {}, Floods});

}  // namespace
}  // namespace plumbline::bench
