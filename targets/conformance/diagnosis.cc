#include "targets/conformance/diagnosis.h"

#include <cmath>

#include "support/error.h"
#include "support/format.h"

namespace plumbline::targets {
namespace {

// Large inputs cost much, and tell little more.
constexpr size_t kLargestSample = size_t{1} << 16;

Planting With(Planting bugs, const std::string& bug) {
  bugs.insert(bug);
  return bugs;
}

Planting Without(Planting bugs, const std::string& bug) {
  bugs.erase(bug);
  return bugs;
}

// It has too many causes to be evidence of one.
bool IsRefusal(const Given& given) {
  return Trim(given.reply) == kError || Trim(given.reply) == kUnsupported;
}

}  // namespace

Given::Given(Question asked, std::string_view its_reply,
             const Declared& declared)
    : question(std::move(asked)),
      reply(its_reply),
      finding(question.judge(reply, declared)),
      meaning(finding ? question.MeaningOf(reply) : "") {}

Twins::Twins(const Subject& subject, const Declared& declared)
    : suite_(*subject.suite),
      declared_(declared),
      suspects_(PlantableIn(subject)) {
  std::erase_if(suspects_,
                [](const PlantedBug* bug) { return bug->needs_sanitizer; });
}

std::string Twins::Reply(const Planting& bugs, const Question& question) {
  if (bugs.size() > 1 && !suite_.combines_bugs) {
    for (const std::string& bug : bugs) {
      std::string reply = Reply({bug}, question);
      if (question.judge(reply, declared_)) return reply;
    }
    return Reply({}, question);
  }
  Solver& solve = solvers_[bugs];
  if (!solve) solve = suite_.solver(bugs);
  return solve(question.request);
}

// A planted bug may give nonsense, which is like nothing.
bool Twins::Predicts(const Planting& bugs, const Given& given) try {
  const std::string reply = Reply(bugs, given.question);
  if (reply == given.reply) return true;
  if (!given.finding) return !given.question.judge(reply, declared_);
  const std::string meaning = given.question.MeaningOf(reply);
  return suite_.agree ? suite_.agree(meaning, given.meaning)
                      : meaning == given.meaning;
} catch (const InputError&) {
  return false;
}

bool Twins::Alike(const Planting& first, const Planting& second,
                  const Question& question) try {
  return Predicts(first, {question, Reply(second, question), declared_});
} catch (const InputError&) {
  return false;
}

const PlantedBug* Twins::Culprit(const Planting& bugs, const Given& given) {
  const std::vector<PlantedBug>& habits = suite_.habits;
  for (size_t chosen = 0; !bugs.empty() && chosen < size_t{1} << habits.size();
       ++chosen) {
    Planting extra;
    for (size_t i = 0; i < habits.size(); ++i) {
      if ((chosen >> i & 1) != 0) extra.insert(habits[i].name);
    }
    Planting all = extra;
    all.insert(bugs.begin(), bugs.end());
    if (!Predicts(all, given)) continue;
    // A habit takes the blame only where it is the whole story.
    for (const PlantedBug& habit : habits) {
      if (!Predicts({habit.name}, given)) continue;
      if (bugs.contains(habit.name)) return &habit;
      if (chosen != 0) return nullptr;
    }
    // The first that is enough, or else the first of a few that are all
    // needed. Among all of them, two may undo each other.
    for (size_t i = habits.size(); i < suspects_.size(); ++i) {
      const std::string& bug = suspects_[i]->name;
      if (bugs.contains(bug) && Predicts(With(extra, bug), given))
        return suspects_[i];
    }
    const PlantedBug* needed = nullptr;
    for (size_t i = suspects_.size(); i-- > habits.size();) {
      if (all.erase(suspects_[i]->name) == 0 || Predicts(all, given)) continue;
      needed = suspects_[i];
      all.insert(needed->name);
    }
    return needed;
  }
  return nullptr;
}

Diagnosis::Diagnosis(const Subject& subject, const Declared& declared,
                     const std::vector<Exchange>& exchanges)
    : suite_(*subject.suite), declared_(declared), twins_(subject, declared) {
  TakeSamples(exchanges, /*right=*/false);
  if (samples_.empty()) return;
  TakeSamples(exchanges, /*right=*/true);
  Guess best = Improve({{}, Misses({}, INFINITY)});
  // Two bugs can each hide the other, so that neither helps alone. One that
  // helps alone can also be a poor stand-in for two.
  if (const Planting pair = BestPair(best.bugs); !pair.empty()) {
    const Guess other = Improve({pair, Misses(pair, INFINITY)});
    if (other.misses < best.misses) best = other;
  }
  bugs_ = best.bugs;
  for (const std::string& bug : best.bugs) {
    if (!ExplainsMost(bug)) bugs_.erase(bug);
  }
  FindLookalikes();
}

// Spread over the questions, so that one with many answers hides no rare bug.
void Diagnosis::TakeSamples(const std::vector<Exchange>& exchanges,
                            bool right) {
  std::vector<const Exchange*> chosen;
  for (const Exchange& each : exchanges) {
    if (each.question->Size() <= kLargestSample &&
        (each.right == right || (right && each.question->answers > 1)))
      chosen.push_back(&each);
  }
  const size_t stride = 1 + chosen.size() / suite_.samples;
  for (size_t i = 0; i < chosen.size(); i += stride) {
    const auto& [question, reply, all_right] = *chosen[i];
    const auto answers = question->AnswersIn(reply);
    const auto given_at = [&, asked = question](size_t k) {
      return Given(asked->Alone(k), answers[k], declared_);
    };
    const auto is_wanted = [&](const Given& given) {
      return right ? !given.finding : given.finding && !IsRefusal(given);
    };
    std::vector<size_t> alike;
    for (size_t k = 0; k < answers.size(); ++k) {
      if (all_right || is_wanted(given_at(k))) alike.push_back(k);
    }
    const size_t taken = std::min<size_t>(alike.size(), 2);
    for (size_t k = 0; k < taken; ++k) {
      samples_.push_back(
          {given_at(alike[(i + k * (alike.size() / 2)) % alike.size()]),
           static_cast<double>(stride * alike.size()) /
               static_cast<double>(taken)});
    }
  }
}

// It stops counting at `most`, which is then no better than what is known.
double Diagnosis::Misses(const Planting& bugs, double most) {
  double misses = 0;
  for (size_t i = 0; i < samples_.size() && misses < most; ++i)
    misses += twins_.Predicts(bugs, samples_[i].given) ? 0 : samples_[i].weight;
  return misses;
}

// Adds one bug after another, for as long as one leaves fewer misses.
Diagnosis::Guess Diagnosis::Improve(Guess guess) {
  for (size_t count = SIZE_MAX;
       guess.misses > 0 && count != guess.bugs.size();) {
    const Planting last = guess.bugs;
    count = last.size();
    for (const PlantedBug* bug : twins_.suspects()) {
      const Planting more = With(last, bug->name);
      const double misses =
          more == last ? INFINITY : Misses(more, guess.misses);
      if (misses < guess.misses) guess = {more, misses};
    }
  }
  return guess;
}

// The one that predicts the most of a few answers that `so_far` does not.
Planting Diagnosis::BestPair(const Planting& so_far) {
  std::vector<const Given*> left;
  for (const Sample& each : samples_) {
    if (each.given.finding && !twins_.Predicts(so_far, each.given))
      left.push_back(&each.given);
  }
  Planting best;
  if (left.empty() || !suite_.combines_bugs) return best;
  const size_t stride = 1 + left.size() / (suite_.samples / 16);
  Planting all_habits;
  for (const PlantedBug& habit : suite_.habits) all_habits.insert(habit.name);
  size_t fewest = (left.size() + stride - 1) / stride;
  const std::vector<const PlantedBug*>& bugs = twins_.suspects();
  for (const Planting& habits : std::set<Planting>{{}, all_habits}) {
    for (size_t i = 0; i < bugs.size(); ++i) {
      for (size_t j = 0; j < i; ++j) {
        const Planting pair = With(With(habits, bugs[i]->name), bugs[j]->name);
        size_t misses = 0;
        for (size_t k = 0; k < left.size() && misses < fewest; k += stride)
          misses += twins_.Predicts(pair, *left[k]) ? 0 : 1;
        if (misses < fewest) std::tie(best, fewest) = std::pair(pair, misses);
      }
    }
  }
  return best;
}

// Of the answers that it would change. Chance agreement does not, and nor does
// a bug that another would have to undo wherever the answer is right. Contrived
// input goes wrong in many other ways, which say nothing against it.
bool Diagnosis::ExplainsMost(const std::string& bug) {
  const Planting rest = Without(bugs_, bug);
  Planting alone = {bug};
  for (const PlantedBug& habit : suite_.habits) {
    if (bugs_.contains(habit.name)) alone.insert(habit.name);
  }
  double balance = 0;
  for (const auto& [given, weight] : samples_) {
    if (!given.finding) {
      balance -= twins_.Predicts(alone, given) ? 0 : weight;
    } else if (twins_.Predicts(bugs_, given)) {
      balance += twins_.Predicts(rest, given) ? 0 : weight;
    } else if (!given.question.contrived &&
               !twins_.Alike(bugs_, rest, given.question)) {
      balance -= weight;
    }
  }
  return balance > 0;
}

// Another bug that explains nine in ten of what a named one does, in real use.
void Diagnosis::FindLookalikes() {
  const std::vector<const PlantedBug*>& suspects = twins_.suspects();
  const std::vector<Sample> all = std::move(samples_);
  for (const std::string& bug : bugs_) {
    const Planting rest = Without(bugs_, bug);
    double its_own = 0;
    samples_.clear();
    for (const Sample& each : all) {
      if (!each.given.question.ordinary() ||
          !twins_.Predicts(bugs_, each.given))
        continue;
      samples_.push_back(each);
      its_own += twins_.Predicts(rest, each.given) ? 0 : each.weight;
    }
    for (size_t i = suite_.habits.size(); i < suspects.size(); ++i) {
      if (!bugs_.contains(suspects[i]->name) &&
          Misses(With(rest, suspects[i]->name), its_own / 10) < its_own / 10)
        lookalikes_.emplace(bug, suspects[i]);
    }
  }
}

Cause Diagnosis::CauseOf(const Given& given) {
  const PlantedBug* bug =
      IsRefusal(given) ? nullptr : twins_.Culprit(bugs_, given);
  if (bug == nullptr) {
    // Odd input shares the id of other valid input, and so its finding.
    const Topic& topic =
        given.question.topic.id == kValid.id ? kValid : given.question.topic;
    return {suite_.IdOf(suite_.SymptomOf(given.question, *given.finding)),
            suite_.symptoms.empty()
                ? Format("{}, on {}", given.finding->cause, topic.words)
                : given.finding->cause};
  }
  Cause cause = {bug->name, bug->fault};
  if (const auto other = lookalikes_.find(bug->name);
      other != lookalikes_.end()) {
    cause.summary += Format("; or {}, which gives nearly the same answers: {}",
                            other->second->name, other->second->fault);
  }
  return cause;
}

}  // namespace plumbline::targets
