// A fuzzing program: one of ours, or one that a user built with the kit.
#ifndef HARNESS_FUZZ_FUZZER_H_
#define HARNESS_FUZZ_FUZZER_H_

#include <string>
#include <vector>

#include "targets/engine/subject.h"

namespace plumbline::harness {

enum class Engine : uint8_t { kLibFuzzer, kAfl };

/// An input that takes longer than this is a hang.
inline constexpr int kHangSeconds = 10;

/// "libfuzzer" or "afl". Parsing throws InputError.
std::string EngineName(Engine engine);
Engine ParseEngine(const std::string& name);

struct Fuzzer {
  targets::SubjectTarget target;  ///< Says what its inputs mean.
  std::string program;
  Engine engine = Engine::kLibFuzzer;
  std::string planted;  ///< The planted bug that it checks, if any.
  bool users = false;

  /// Names its folders in a campaign.
  [[nodiscard]] std::string Name() const;
  [[nodiscard]] std::vector<std::string> Environment() const;
  /// Changes when the program does.
  [[nodiscard]] std::string Build() const;
  /// The `plumbline repro` command for an input of this fuzzer.
  [[nodiscard]] std::string ReproCommand(const std::string& input) const;
};

/// Where our fuzzers for that engine are, if they were built.
std::string DefaultFuzzerFolder(Engine engine);

Fuzzer OurFuzzer(const targets::SubjectTarget& target, Engine engine,
                 const std::string& folder);

/// Tells the engine from the program itself. Throws InputError if it is no
/// fuzzer.
Fuzzer UsersFuzzer(const std::string& path);

/// Each name is a target, a subject or a user's fuzzer; none means all targets.
/// Throws InputError if a program is missing.
std::vector<Fuzzer> ChooseFuzzers(const std::vector<std::string>& names,
                                  Engine engine, const std::string& folder);

/// Each name is a planted bug, SUBJECT/BUG or a subject; none means all bugs.
std::vector<Fuzzer> ChoosePlantedBugs(const std::vector<std::string>& names,
                                      Engine engine, const std::string& folder);

/// Throws an InputError that says how to get the fuzzer, if it is missing.
void RequireProgram(const Fuzzer& fuzzer);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_FUZZER_H_
