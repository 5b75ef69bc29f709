// Names a wrong answer after the planted bug that gives the very same one.
#ifndef TARGETS_CONFORMANCE_DIAGNOSIS_H_
#define TARGETS_CONFORMANCE_DIAGNOSIS_H_

#include "targets/conformance/suite.h"

namespace plumbline::targets {

/// One answer that an implementation gave.
struct Given {
  Given(Question asked, std::string_view its_reply, const Declared& declared);

  Question question;  ///< For that one alone.
  std::string reply;
  Verdict finding;
  std::string meaning;  ///< Of a wrong one.
};

/// Our code, with any of the planted bugs.
class Twins {
 public:
  Twins(const Subject& subject, const Declared& declared);

  /// Whether it is right where `given` is, or else wrong in the same way.
  bool Predicts(const Planting& bugs, const Given& given);
  /// Whether the two say the same.
  bool Alike(const Planting& first, const Planting& second, const Question&);
  /// If `bugs` give that wrong answer, beside any habits, the one to blame.
  const PlantedBug* Culprit(const Planting& bugs, const Given& given);

  /// Those that are safe to run. Habits come first.
  [[nodiscard]] const std::vector<const PlantedBug*>& suspects() const {
    return suspects_;
  }

 private:
  std::string Reply(const Planting& bugs, const Question& question);

  const Suite& suite_;
  const Declared& declared_;
  std::vector<const PlantedBug*> suspects_;
  std::map<Planting, Solver> solvers_;
};

struct Exchange {
  const Question* question;
  std::string reply;
  bool right;
};

class Diagnosis {
 public:
  /// Finds the bugs that together explain most of an implementation's replies.
  Diagnosis(const Subject& subject, const Declared& declared,
            const std::vector<Exchange>& exchanges);

  /// Of a wrong answer: a planted bug, or else its symptom.
  Cause CauseOf(const Given& given);

 private:
  struct Sample {
    Given given;
    double weight;  ///< How many answers it stands for.
  };
  struct Guess {
    Planting bugs;
    double misses;
  };

  void TakeSamples(const std::vector<Exchange>& exchanges, bool right);
  double Misses(const Planting& bugs, double most);
  Guess Improve(Guess guess);
  Planting BestPair(const Planting& so_far);
  bool ExplainsMost(const std::string& bug);
  void FindLookalikes();

  const Suite& suite_;
  const Declared& declared_;
  Twins twins_;
  std::vector<Sample> samples_;  // The wrong ones first.
  Planting bugs_;
  std::map<std::string, const PlantedBug*> lookalikes_;
};

}  // namespace plumbline::targets

#endif  // TARGETS_CONFORMANCE_DIAGNOSIS_H_
