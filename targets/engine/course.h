// What a subject whose inputs are files gives `conform`, `adapter` and the
// kit. One Protocol, one server and one fuzzer's entry then serve them all.
#ifndef TARGETS_ENGINE_COURSE_H_
#define TARGETS_ENGINE_COURSE_H_

#include <set>

#include "targets/engine/protocol.h"

namespace plumbline::targets {

inline constexpr const char* kError = "error";

/// A request, with the files that its path leads to.
struct Task {
  std::vector<std::string> words;  ///< Those before the path.
  Files files;
};

/// An implementation: ours, a planted bug or a user's. It gives a reply, and
/// throws InputError if the task breaks the protocol.
using Solver = std::function<std::string(const Task&)>;

/// The conventions that the user declared, by their options.
using Declared = std::set<std::string, std::less<>>;

/// Planted bugs, by name.
using Planting = std::set<std::string, std::less<>>;

inline constexpr Topic kValid = {"valid", "valid input"};
inline constexpr Topic kDamaged = {"damaged", "damaged input"};

/// A task, and how to judge a reply to it.
struct Exercise {
  std::string variant;
  Topic topic;
  Task task;
  std::function<std::string()> describe;
  /// Throws InputError if the reply breaks the protocol. A finding's cause is
  /// its symptom.
  std::function<Verdict(std::string_view reply, const Declared&)> judge;
  /// Equal for replies that say the same. If it is unset, the reply is that.
  std::function<std::string(std::string_view reply)> meaning;
};

struct Convention {
  std::string option;
  std::string help;
  std::vector<std::string_view> waives;  ///< Topics that are then not asked.
};

struct RequestForm {
  std::string usage;  ///< "pclntab ADDRESS PATH", or ending in "FOLDER".
  [[nodiscard]] bool names_folder() const { return usage.ends_with("FOLDER"); }
};

struct Course {
  std::string runtime;  ///< Heads the report's rows.
  std::vector<std::string> variants;
  std::vector<RequestForm> requests;
  std::vector<Convention> conventions;
  /// Targets whose shipped seeds are asked, and those that also generate cases.
  std::vector<std::string> seeded;
  std::vector<std::string> generators;
  size_t generated = 0;  ///< Cases from each of those.
  /// Optional: cases that a generator seldom gives.
  std::function<std::vector<CasePtr>()> made;
  std::function<std::vector<Exercise>(const Case&)> exercises;
  /// Recorded from real programs. `root` is the folder that holds corpus/.
  std::function<std::vector<CasePtr>(const std::string& root)> vectors;
  /// With those planted bugs, or ours if there is none.
  std::function<Solver(const Planting& planted)> solver;
  bool combines_bugs = true;  ///< If not, `solver` takes at most one.

  /// Null if no request starts with that word.
  [[nodiscard]] const RequestForm* FormOf(std::string_view word) const;
  [[nodiscard]] bool Waives(const Declared& declared, const Topic& topic) const;
};

/// Sets the subject's course, protocol and kit.
void Offer(Course course, std::string kit_target, Subject& subject);

/// A finding's cause, as both `conform` and the kit give it.
std::string SymptomOf(const Exercise& exercise, const Finding& finding);
std::string MeaningOf(const Exercise& exercise, std::string_view reply);

/// It reads the files that a request names, and writes the one that it asks
/// for.
Server ServeCourse(std::shared_ptr<const Course> course, Solver solver);

/// The reply's file. Nothing for `error` or `unsupported`; anything else
/// throws.
std::optional<std::string_view> FileOf(std::string_view reply);

/// `bytes` with one changed, or cut short, as their content chooses.
std::string Spoilt(std::string bytes);

std::vector<CasePtr> LoadStoredVectors(const std::string& root,
                                       const std::string& subject);

/// Starts a text that only a kit's fuzzer holds. The subject's name follows.
inline constexpr std::string_view kKitMark = "PLUMBLINE KIT FOR ";

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_COURSE_H_
