// A fuzzing program: one of ours, or one that a user built with the kit.
#ifndef HARNESS_FUZZ_FUZZER_H_
#define HARNESS_FUZZ_FUZZER_H_

#include <set>
#include <string>
#include <vector>

#include "targets/conformance/suite.h"
#include "targets/fuzzing/crash.h"

namespace plumbline::harness {

enum class Engine : uint8_t { kLibFuzzer, kAfl };

/// An input that takes longer than this is a hang.
inline constexpr int kHangSeconds = 10;

/// "libfuzzer" or "afl". Parsing throws InputError.
std::string EngineName(Engine engine);
Engine ParseEngine(const std::string& name);

/// Entries of targets::kPassOverVariable.
using PassedOver = std::set<std::string>;

struct Fuzzer {
  targets::SubjectTarget target;  ///< Says what its inputs mean.
  std::string program;
  Engine engine = Engine::kLibFuzzer;
  std::string planted;  ///< The planted bug that it checks, if any.
  bool users = false;
  std::string conventions;  ///< Those that a user's takes from its environment.
  std::string known_faults;  ///< See targets::kKnownFaultsVariable.

  /// Names its folders in a campaign.
  [[nodiscard]] std::string Name() const;
  /// "SUBJECT/BUG" for a planted bug, or else the target's name.
  [[nodiscard]] std::string FullName() const;
  /// Changes when the program does.
  [[nodiscard]] std::string Build() const;
  /// The `plumbline repro` command for an input that fails with that id.
  [[nodiscard]] std::string ReproCommand(const std::string& input,
                                         const std::string& id = "") const;
  /// All of its settings, so that it inherits none.
  [[nodiscard]] std::vector<std::string> Environment(
      const PassedOver& passed_over = {}) const;

  /// Null unless it is a user's.
  [[nodiscard]] const targets::Suite* suite() const {
    return users ? target.subject->suite.get() : nullptr;
  }
  /// What the input asks a user's decoder about: "3.12". For ours, the subject.
  [[nodiscard]] std::string VariantOf(const std::string& input) const;
  /// The entry that leaves out inputs such as this.
  [[nodiscard]] std::string RestEntry(const std::string& input) const;
  /// What a known-failures file calls it.
  [[nodiscard]] std::string IdOf(const targets::Crash& crash) const;
  /// The entry that passes over a check's cause in inputs such as this.
  [[nodiscard]] std::string PassOverEntry(const std::string& input,
                                          const std::string& cause) const;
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

enum class Sought : uint8_t { kRealBugs, kPlantedBugs };

/// Each name is a subject, a target or a user's fuzzer; for planted bugs, a
/// subject, BUG or SUBJECT/BUG. None means all. Throws an InputError that says
/// how to get a fuzzer, if it is missing.
std::vector<Fuzzer> ChooseFuzzers(std::vector<std::string> names, Sought sought,
                                  Engine engine, const std::string& folder);

}  // namespace plumbline::harness

#endif  // HARNESS_FUZZ_FUZZER_H_
