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
  /// "SUBJECT/BUG" for a planted bug, or else the target's name.
  [[nodiscard]] std::string FullName() const;
  /// Changes when the program does.
  [[nodiscard]] std::string Build() const;
  /// The `plumbline repro` command for an input of this fuzzer.
  [[nodiscard]] std::string ReproCommand(const std::string& input) const;
};

/// The entry of a child's environment that makes it check that planted bug.
std::string PlantedSetting(const std::string& planted);

/// An empty `folder` stands for the one where they are installed.
Fuzzer OurFuzzer(const targets::SubjectTarget& target,
                 Engine engine = Engine::kLibFuzzer,
                 const std::string& folder = "",
                 const std::string& planted = "");

/// Tells the engine from the program itself. Throws InputError if it is no
/// fuzzer.
Fuzzer UsersFuzzer(const std::string& path);

enum class Quarry : uint8_t { kRealBugs, kPlantedBugs };

/// Each name is a subject, a target or a user's fuzzer; for planted bugs, a
/// subject, BUG or SUBJECT/BUG. None means all. Throws an InputError that says
/// how to get a fuzzer, if it is missing.
std::vector<Fuzzer> ChooseFuzzers(std::vector<std::string> names, Quarry quarry,
                                  Engine engine, const std::string& folder);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_FUZZER_H_
