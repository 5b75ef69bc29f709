// The options of the commands that run a fuzzing engine.
#ifndef CLI_ENGINE_OPTIONS_H_
#define CLI_ENGINE_OPTIONS_H_

#include "cli/command.h"
#include "harness/fuzz/fuzzer.h"
#include "harness/process/subprocess.h"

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

  [[nodiscard]] bool named_an_engine() const { return !engine_.empty(); }
  [[nodiscard]] harness::Engine engine() const {
    return harness::ParseEngine(engine_.empty() ? "libfuzzer" : engine_);
  }
  [[nodiscard]] size_t jobs() const {
    return jobs_ ? *jobs_ : harness::CoreCount();
  }
  [[nodiscard]] const std::string& folder() const { return folder_; }

 private:
  std::string engine_;
  std::optional<int64_t> jobs_;
  std::string folder_;
};

}  // namespace plumbline::cli

#endif  // CLI_ENGINE_OPTIONS_H_
