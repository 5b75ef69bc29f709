// The options of the commands that run a fuzzing engine.
#ifndef CLI_ENGINE_OPTIONS_H_
#define CLI_ENGINE_OPTIONS_H_

#include "cli/command.h"
#include "harness/fuzz/fuzzer.h"
#include "harness/process/subprocess.h"
#include "support/error.h"

namespace plumbline::cli {

class EngineOptions {
 public:
  void Declare(Arguments& arguments) {
    arguments.Text("--engine", "NAME", engine_,
                   "libfuzzer (the default) or afl");
    arguments.Number("-j,--jobs", jobs_, 1, 1024,
                     "Engines to run at once (default: all cores)");
    arguments.Text("--fuzzers", "FOLDER", folder_,
                   "Where our fuzzers for that engine are, if not installed");
  }

  [[nodiscard]] harness::Engine engine() const {
    return harness::ParseEngine(engine_.empty() ? "libfuzzer" : engine_);
  }
  [[nodiscard]] size_t jobs() const {
    return jobs_ ? *jobs_ : harness::CoreCount();
  }

  [[nodiscard]] std::vector<harness::Fuzzer> Choose(
      const std::vector<std::string>& names, harness::Sought sought) const {
    auto fuzzers = harness::ChooseFuzzers(names, sought, engine(), folder_);
    for (const harness::Fuzzer& fuzzer : fuzzers) {
      if (engine_.empty() || fuzzer.engine == engine()) continue;
      throw InputError(Format("{} was built for --engine {}", fuzzer.program,
                              EngineName(fuzzer.engine)));
    }
    return fuzzers;
  }

 private:
  std::string engine_;
  std::optional<int64_t> jobs_;
  std::string folder_;
};

}  // namespace plumbline::cli

#endif  // CLI_ENGINE_OPTIONS_H_
