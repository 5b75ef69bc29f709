// What a subject gives the engine. Fuzzers, replay, campaigns, `repro`, the
// scoreboard, `conform` and OSS-Fuzz all work from this alone.
#ifndef TARGETS_ENGINE_SUBJECT_H_
#define TARGETS_ENGINE_SUBJECT_H_

#include <any>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/json.h"
#include "support/registry.h"
#include "support/text.h"
#include "targets/engine/finding.h"
#include "targets/engine/laws.h"

namespace plumbline::targets {

class Case;
using CasePtr = std::shared_ptr<const Case>;

/// One way to simplify a case, which it sees as a row of parts.
struct Reduction {
  size_t parts;
  /// The case with that run of parts taken out or made plain. Null if that is
  /// no case, or no simpler one.
  std::function<CasePtr(size_t first, size_t count)> without;
};

/// An input's meaning: a table and offsets, a set of stacks. Making one,
/// describing it and saving it never run the decoder under test, so they are
/// safe for an input that crashes it.
class Case {
 public:
  virtual ~Case() = default;

  /// Runs the subject's check on the planted bug of that name, or on our
  /// decoder if `planted` is empty. Deterministic and bounded.
  [[nodiscard]] virtual Verdict Check(std::string_view planted) const = 0;

  /// A few lines for a person.
  [[nodiscard]] virtual std::string Describe() const = 0;

  /// An object with a regression file's "input" and, where there is one,
  /// "expected" by the oracle. Subject::load_regression reads it back.
  [[nodiscard]] virtual Json ToRegression() const = 0;

  /// The same ways, in the same order, for every case of a class. They are
  /// valid while the case lives.
  [[nodiscard]] virtual std::vector<Reduction> Reductions() const { return {}; }

  Laws laws;  ///< Those that Check may keep to.
};

struct RecordLayout {
  size_t header_size = 0;
  size_t record_size = 0;  ///< 0 if the input has no records.
};

/// One way to read a fuzzer's bytes. Stored corpora depend on it: to change the
/// encoding, add a target.
struct Target {
  std::string name;  ///< Starts with the subject's name.
  /// Gives a case for any bytes.
  std::function<std::unique_ptr<Case>(ByteView input)> decode;
  /// Set if the input is a header and fixed-size records, which both engines
  /// then insert, drop, copy and swap whole.
  RecordLayout records;
  size_t max_input_size = 4096;
};

struct PlantedBug {
  std::string name;    ///< Unique within its subject.
  std::string fault;   ///< One line: what it gets wrong.
  std::string target;  ///< The fuzz target that should find it.
  /// What its subject plants it by: a bit, or a step to replace.
  std::any how;
  /// Caught only by a sanitizer, so a check on it may not return.
  bool needs_sanitizer = false;
};

/// Planted bugs, by name.
using Planting = std::set<std::string, std::less<>>;

/// What a Case::Check was given.
inline Planting PlantingOf(std::string_view name) {
  return name.empty() ? Planting() : Planting{std::string(name)};
}

/// The `how` of each of `bugs` that is planted.
template <typename How>
std::vector<How> HowToPlant(std::span<const PlantedBug> bugs,
                            const Planting& planted) {
  std::vector<How> all;
  for (size_t i = 0; i < bugs.size() && all.size() < planted.size(); ++i) {
    if (planted.contains(bugs[i].name))
      all.push_back(std::any_cast<How>(bugs[i].how));
  }
  return all;
}

/// The same where each is a bit of an enum.
using FaultSet = uint32_t;
template <typename Fault>
FaultSet FaultsIn(std::span<const PlantedBug> bugs, const Planting& planted) {
  FaultSet faults = 0;
  for (const Fault fault : HowToPlant<Fault>(bugs, planted)) faults |= fault;
  return faults;
}

struct Suite;

/// Register one in targets/<name>/subject.cc, as a Registered<Subject>.
struct Subject {
  std::string name;
  std::vector<Target> targets;
  std::vector<PlantedBug> planted;
  /// Reads a whole regression file. The case's check also compares with the
  /// file's "expected".
  std::function<std::unique_ptr<Case>(const JsonView& file)> load_regression;

  /// Set if `conform` and a kit can check other people's code.
  std::shared_ptr<const Suite> suite;
  std::string kit_target;  ///< Whose inputs the kit's fuzzer reads.
};

/// Those that can be fuzzed, sorted by name.
std::vector<const Subject*> Subjects();

struct SubjectTarget {
  const Subject* subject;
  const Target* target;

  /// Paths below the folder that holds corpus/.
  [[nodiscard]] std::string SeedFolder(const std::string& root) const;
  [[nodiscard]] std::string Dictionary(const std::string& root) const;
};
std::vector<SubjectTarget> AllTargets();

// These throw an InputError that lists the names there are.
const Subject& FindSubject(std::string_view name);
SubjectTarget FindTarget(std::string_view name);

/// Makes a fuzzer or the replayer check that planted bug, not our decoder.
inline constexpr const char* kPlantedVariable = "PLUMBLINE_PLANTED";

/// If it is set, a fuzzer runs every law on every input, with ASan's allocator.
inline constexpr const char* kReplayVariable = "PLUMBLINE_REPLAY";

/// The bug that kPlantedVariable names, or "".
std::string PlantedBugInEnvironment(const Subject& subject);

/// Whether this build can catch a bug that needs a sanitizer.
#if defined(__SANITIZE_ADDRESS__)
inline constexpr bool kSanitized = true;
#elif defined(__has_feature)
inline constexpr bool kSanitized = __has_feature(address_sanitizer);
#else
inline constexpr bool kSanitized = false;
#endif

/// The simplest case that still `fails`, of those tried within `seconds`.
CasePtr Shrink(CasePtr input, const std::function<bool(const CasePtr&)>& fails,
               double seconds);

/// AFL++'s driver runs this input before it starts forking. A finding on it
/// would stop the engine from starting at all, so fuzzers pass it over before
/// they do anything else. That also makes it the harness's control input.
inline constexpr std::string_view kAflWarmUp = "##SI";

inline bool IsAflWarmUp(ByteView input) { return AsText(input) == kAflWarmUp; }

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_SUBJECT_H_
