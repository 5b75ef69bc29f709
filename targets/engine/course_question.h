// An exercise as `conform` asks it.
#ifndef TARGETS_ENGINE_COURSE_QUESTION_H_
#define TARGETS_ENGINE_COURSE_QUESTION_H_

#include "targets/engine/course.h"

namespace plumbline::targets {

/// One input, of which there may be several exercises.
struct Lesson {
  const Course& course;
  const Declared& declared;
  CasePtr input;
  /// If it was generated: by what, and from which bytes. It shrinks by those.
  const Target* target = nullptr;
  Bytes bytes;
};

class ExerciseQuestion final : public Question {
 public:
  ExerciseQuestion(std::shared_ptr<const Lesson> from, Exercise asked,
                   Source origin);

  /// One for each of the lesson's exercises.
  static std::vector<std::shared_ptr<const ExerciseQuestion>> AllOf(
      Lesson lesson, Source source);

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    return lesson->input->Check(planted);
  }
  [[nodiscard]] std::string Describe() const override {
    return exercise.describe();
  }
  [[nodiscard]] Json ToRegression() const override;
  [[nodiscard]] std::vector<Reduction> Reductions() const override;
  [[nodiscard]] std::vector<QuestionPtr> Siblings() const override;

  [[nodiscard]] std::string Line() const override {
    return Join(exercise.task.words, " ");
  }
  [[nodiscard]] std::string ShellWords() const override {
    return ShellCommand(exercise.task.words);
  }
  [[nodiscard]] Fact Summary() const override { return {"input", Describe()}; }
  [[nodiscard]] bool IsRight(std::string_view reply) const override {
    return !exercise.judge(reply, lesson->declared);
  }

  std::shared_ptr<const Lesson> lesson;
  Exercise exercise;
};

/// Names a wrong reply after the planted bug that gives the same one.
Diagnosis DiagnoseCourse(const Subject& subject,
                         const std::vector<Exchange>& exchanges);

}  // namespace plumbline::targets

#endif  // TARGETS_ENGINE_COURSE_QUESTION_H_
