#include "harness/fuzz/campaign.h"

#include "harness/process/subprocess.h"
#include "support/format.h"
#include "targets/conformance/serve.h"

namespace plumbline::harness {

Conformance AskSuite(const Fuzzer& fuzzer, const KnownFailures& known,
                     uint64_t seed) {
  // Each costs a sanitized program's start.
  constexpr size_t kMostCrashes = 2000;
  // An engine runs the kit only once it has an input, and any file will do.
  const std::vector<std::string> adapter = {
      "env", Format("{}=1", targets::kServeVariable), fuzzer.program,
      fuzzer.program};
  const std::string conventions =
      Run({adapter}, kHangSeconds,
          std::string(targets::kConventionsRequest) + "\n")
          .output;
  return Conform({.subject = fuzzer.target.subject,
                  .adapter = adapter,
                  .declared = fuzzer.suite()->ParseDeclared(conventions),
                  .seed = seed,
                  .timeout = kHangSeconds,
                  .known = &known,
                  .most_breakdowns = kMostCrashes});
}

}  // namespace plumbline::harness
