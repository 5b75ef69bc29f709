#include <algorithm>

#include "support/format.h"
#include "targets/engine/course_question.h"
#include "targets/engine/crash.h"

namespace plumbline::targets {
namespace {

constexpr size_t kMostWitnesses = 2000;
constexpr size_t kMostEarlierWitnesses = 200;

size_t SizeOf(const Question& question) {
  size_t size = 0;
  for (const File& file : *question.files) size += file.bytes.size();
  return size;
}

// Large inputs cost much, and tell little more.
bool IsLarge(const Question& question) {
  return SizeOf(question) > (size_t{1} << 16);
}

std::vector<const Exchange*> Spread(const std::vector<Exchange>& all,
                                    size_t most) {
  std::vector<const Exchange*> some;
  for (size_t i = 0; i < all.size(); i += 1 + all.size() / most) {
    if (!IsLarge(*all[i].question)) some.push_back(&all[i]);
  }
  return some;
}

const ExerciseQuestion& AsExercise(const Question& question) {
  return static_cast<const ExerciseQuestion&>(question);
}

// How well a planted bug predicts the adapter.
struct Evidence {
  size_t same = 0;     // Both are wrong, in the same way.
  size_t unlike = 0;   // Both are wrong, in different ways.
  size_t refuted = 0;  // Only the bug is wrong.
  // What the adapter said where only it is wrong.
  std::multiset<std::string> unexplained;

  // Other faults may spoil most of its predictions, but few may be refuted. A
  // refusal is like any other, so one that is common elsewhere shows nothing.
  [[nodiscard]] bool Supports(const std::string& said) const {
    constexpr size_t kHitsForEachMiss = 9;
    constexpr size_t kSpoiltForEachHit = 3;
    return unlike <= kSpoiltForEachHit * same &&
           kHitsForEachMiss * std::max(refuted, unexplained.count(said)) <=
               same;
  }
};

Evidence Weigh(const Solver& solve,
               const std::vector<const Exchange*>& witnesses) {
  Evidence evidence;
  for (const Exchange* witness : witnesses) {
    const ExerciseQuestion& question = AsExercise(*witness->question);
    const std::string reply = solve(question.exercise.task);
    const bool is_right = question.IsRight(reply);
    if (witness->right) {
      evidence.refuted += is_right ? 0 : 1;
    } else if (const std::string said =
                   MeaningOf(question.exercise, witness->reply);
               is_right) {
      evidence.unexplained.insert(said);
    } else {
      ++(said == MeaningOf(question.exercise, reply) ? evidence.same
                                                     : evidence.unlike);
    }
  }
  return evidence;
}

struct Twin {
  const PlantedBug* bug;
  Solver solve;
  std::optional<Evidence> evidence;
  size_t doubt = 0;  // Refutations, here and on earlier variants.
};

class Diagnostician {
 public:
  Diagnostician(const Subject& subject, std::vector<Exchange> exchanges,
                std::vector<Exchange> earlier)
      : exchanges_(std::move(exchanges)), earlier_(std::move(earlier)) {
    for (const PlantedBug& bug : subject.planted)
      twins_.push_back({&bug, subject.course->solver(bug.name)});
  }

  std::vector<Mistake> Judge(const ExerciseQuestion& question,
                             std::string_view reply) {
    const Exercise& exercise = question.exercise;
    const Verdict finding = exercise.judge(reply, question.lesson->declared);
    if (!finding) return {};
    Cause cause = {
        .id = AsId(SymptomOf(exercise, *finding)),
        .summary = Format("{}, on {}", finding->cause, exercise.topic.words),
        .catch_all = true};
    if (const PlantedBug* bug = Blame(question, MeaningOf(exercise, reply)))
      cause = {bug->name,
               "the same replies as this known fault gives: " + bug->fault};
    for (const Convention& convention : question.lesson->course.conventions) {
      Declared more = question.lesson->declared;
      more.insert(convention.option);
      if (question.lesson->course.Waives(more, exercise.topic) ||
          !exercise.judge(reply, more)) {
        cause.option = convention.option;
        break;
      }
    }
    const auto size = static_cast<int64_t>(SizeOf(question));
    return {{cause,
             question.shared_from_this(),
             {{"problem", finding->detail}},
             {!cause.option.empty(), question.lesson->target == nullptr,
              !question.is_everyday, size}}};
  }

 private:
  // Other variants decide between bugs that this one cannot tell apart.
  const PlantedBug* Blame(const ExerciseQuestion& question,
                          const std::string& said) {
    const Exercise& exercise = question.exercise;
    const Twin* best = nullptr;
    for (Twin& twin : twins_) {
      const auto says_the_same = [&] {
        const std::string reply = twin.solve(exercise.task);
        return MeaningOf(exercise, reply) == said && !question.IsRight(reply);
      };
      if (!twin.evidence) {
        if (!IsLarge(question) && !says_the_same()) continue;
        twin.evidence = Weigh(twin.solve, Spread(exchanges_, kMostWitnesses));
        twin.doubt =
            twin.evidence->refuted +
            Weigh(twin.solve, Spread(earlier_, kMostEarlierWitnesses)).refuted;
      }
      if (twin.evidence->Supports(said) &&
          (best == nullptr ||
           std::pair(twin.doubt, best->evidence->same) <
               std::pair(best->doubt, twin.evidence->same)) &&
          says_the_same()) {
        best = &twin;
      }
    }
    return best == nullptr ? nullptr : best->bug;
  }

  std::vector<Twin> twins_;
  std::vector<Exchange> exchanges_;
  std::vector<Exchange> earlier_;
};

}  // namespace

Diagnosis DiagnoseCourse(const Subject& subject,
                         const std::vector<Exchange>& exchanges,
                         const std::vector<Exchange>& earlier) {
  return [judge = std::make_shared<Diagnostician>(subject, exchanges, earlier)](
             const Question& question, std::string_view reply) {
    return judge->Judge(AsExercise(question), reply);
  };
}

}  // namespace plumbline::targets
