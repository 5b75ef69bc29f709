// Finds the planted bugs that, together, give an adapter's wrong replies.
#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/format.h"
#include "targets/engine/course_question.h"
#include "targets/engine/crash.h"

namespace plumbline::targets {
namespace {

size_t SizeOf(const Question& question) {
  size_t size = 0;
  for (const File& file : *question.files) size += file.bytes.size();
  return size;
}

struct Witness {
  const ExerciseQuestion* question;
  std::string symptom;  // Empty if the reply is right.
  std::string meaning;  // Of a wrong reply.

  Witness(const Question& asked, std::string_view reply)
      : question(&static_cast<const ExerciseQuestion&>(asked)) {
    const Verdict finding =
        question->exercise.judge(reply, question->lesson->declared);
    if (!finding) return;
    symptom = SymptomOf(question->exercise, *finding);
    meaning = MeaningOf(question->exercise, reply);
  }

  [[nodiscard]] bool is_wrong() const { return !symptom.empty(); }
  [[nodiscard]] bool Agrees(const Witness& other) const {
    return is_wrong() == other.is_wrong() && meaning == other.meaning;
  }
};

template <typename T>
std::vector<T> Spread(const std::vector<T>& all, size_t most) {
  std::vector<T> some;
  for (size_t i = 0; i < all.size(); i += 1 + all.size() / most)
    some.push_back(all[i]);
  return some;
}

// Large inputs cost much, and tell little more.
std::vector<Witness> WitnessesAmong(const std::vector<Exchange>& exchanges,
                                    bool right, size_t most) {
  std::vector<const Exchange*> small;
  for (const Exchange& each : exchanges) {
    if (each.right == right && SizeOf(*each.question) <= (size_t{1} << 16))
      small.push_back(&each);
  }
  std::vector<Witness> witnesses;
  for (const Exchange* each : Spread(small, most))
    witnesses.emplace_back(*each->question, each->reply);
  return witnesses;
}

// Our code with some planted bugs.
class Twin {
 public:
  explicit Twin(const Course& course) : course_(&course) {}

  [[nodiscard]] Twin With(const PlantedBug& bug) const {
    Twin more = *this;
    more.bugs_.emplace_back(&bug, course_->solver({bug.name}));
    more.names_.insert(bug.name);
    if (course_->combines_bugs) more.all_ = course_->solver(more.names_);
    return more;
  }

  [[nodiscard]] bool Has(const PlantedBug& bug) const {
    return names_.contains(bug.name);
  }

  // If its bugs give this wrong reply together, the first that spoils it.
  // Otherwise one that gives it alone, if any does.
  [[nodiscard]] const PlantedBug* Culprit(const Witness& seen) const {
    const bool together = all_ && Predicts(seen);
    for (const auto& [bug, solve] : bugs_) {
      const Witness alone = Ask(solve, *seen.question);
      if (together ? alone.is_wrong() : alone.Agrees(seen)) return bug;
    }
    return nullptr;
  }

  [[nodiscard]] bool Predicts(const Witness& seen) const {
    if (all_) return Ask(all_, *seen.question).Agrees(seen);
    for (const auto& [bug, solve] : bugs_) {
      const Witness alone = Ask(solve, *seen.question);
      if (alone.is_wrong()) return alone.Agrees(seen);
    }
    return !seen.is_wrong();
  }

  [[nodiscard]] std::vector<Witness> Misses(
      std::vector<Witness> witnesses) const {
    std::erase_if(witnesses,
                  [&](const Witness& each) { return Predicts(each); });
    return witnesses;
  }

 private:
  // A planted bug may give nonsense, which is no fault of the adapter's.
  static Witness Ask(const Solver& solve, const ExerciseQuestion& question) {
    try {
      return {question, solve(question.exercise.task)};
    } catch (const InputError&) {
      return {question, kError};
    }
  }

  const Course* course_;
  std::vector<std::pair<const PlantedBug*, Solver>> bugs_;
  Planting names_;
  Solver all_;
};

class Diagnostician {
 public:
  Diagnostician(const Subject& subject, const std::vector<Exchange>& exchanges)
      : twin_(*subject.course) {
    const std::vector<Witness> wrong = WitnessesAmong(exchanges, false, 400);
    if (wrong.empty()) return;
    const std::vector<Witness> right = WitnessesAmong(exchanges, true, 400);
    // In proportion, or the few right replies of very wrong code would rule.
    const auto wrong_count = static_cast<size_t>(
        std::count_if(exchanges.begin(), exchanges.end(),
                      [](const Exchange& each) { return !each.right; }));
    Fit(subject.planted, Spread(wrong, kMostToFit),
        Spread(right, 1 + kMostToFit * (exchanges.size() - wrong_count) /
                              wrong_count));
    // A narrow bug gives some of the replies of any broader one.
    std::map<std::string, std::pair<size_t, size_t>> counts;
    for (const Witness& each : wrong)
      ++(twin_.Culprit(each) != nullptr ? counts[each.symptom].first
                                        : counts[each.symptom].second);
    for (const auto& [symptom, count] : counts) {
      if (count.first < kHitsForEachMiss * count.second)
        unexplained_.insert(symptom);
    }
  }

  std::vector<Mistake> Judge(const ExerciseQuestion& question,
                             std::string_view reply) {
    const Exercise& exercise = question.exercise;
    const Verdict finding = exercise.judge(reply, question.lesson->declared);
    if (!finding) return {};
    const Witness seen(question, reply);
    Cause cause = {
        .id = AsId(seen.symptom),
        .summary = Format("{}, on {}", finding->cause, exercise.topic.words),
        .catch_all = true};
    const PlantedBug* bug =
        unexplained_.contains(seen.symptom) ? nullptr : twin_.Culprit(seen);
    if (bug != nullptr) {
      cause = {.id = bug->name,
               .summary =
                   "the same replies as this known fault gives: " + bug->fault,
               .former_id = AsId(seen.symptom)};
    }
    for (const Convention& convention : question.lesson->course.conventions) {
      Declared more = question.lesson->declared;
      more.insert(convention.option);
      if (question.lesson->course.Waives(more, exercise.topic) ||
          !exercise.judge(reply, more)) {
        cause.option = convention.option;
        break;
      }
    }
    // Only a generated input can be shrunk.
    const auto size = static_cast<int64_t>(SizeOf(question));
    const bool stays_large = question.lesson->target == nullptr && size > 1024;
    return {
        {cause,
         question.shared_from_this(),
         {{"problem", finding->detail}},
         {!cause.option.empty(), stays_large, !question.is_everyday, size}}};
  }

 private:
  static constexpr size_t kMostToFit = 80;
  static constexpr size_t kHitsForEachMiss = 9;

  // Adds one bug after another, for as long as that predicts more replies.
  void Fit(const std::vector<PlantedBug>& bugs,
           const std::vector<Witness>& wrong,
           const std::vector<Witness>& right) {
    for (size_t misses = wrong.size(); misses > 0;) {
      // One more reply can be chance, unless it is the last.
      size_t bound = std::max<size_t>(misses - 1, 1);
      std::optional<Twin> best;
      for (const PlantedBug& bug : bugs) {
        if (twin_.Has(bug)) continue;
        const Twin more = twin_.With(bug);
        size_t count = more.Misses(wrong).size();
        if (count < bound) count += more.Misses(right).size();
        if (count >= bound) continue;
        best = more;
        bound = count;
      }
      if (!best) break;
      twin_ = *best;
      misses = bound;
    }
  }

  Twin twin_;
  std::set<std::string> unexplained_;  // Symptoms.
};

}  // namespace

Diagnosis DiagnoseCourse(const Subject& subject,
                         const std::vector<Exchange>& exchanges) {
  return [judge = std::make_shared<Diagnostician>(subject, exchanges)](
             const Question& question, std::string_view reply) {
    return judge->Judge(static_cast<const ExerciseQuestion&>(question), reply);
  };
}

}  // namespace plumbline::targets
