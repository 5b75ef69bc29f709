#include "targets/engine/course_question.h"

#include <algorithm>

#include "support/json_value.h"

namespace plumbline::targets {

ExerciseQuestion::ExerciseQuestion(std::shared_ptr<const Lesson> from,
                                   Exercise asked, Source origin)
    : lesson(std::move(from)), exercise(std::move(asked)) {
  files = exercise.task.files;
  names_folder = lesson->course.FormOf(exercise.task.words[0])->names_folder();
  source = origin;
  topic = exercise.topic;
  is_everyday = topic.id == kValid.id;
  if (lesson->course.Waives(lesson->declared, topic))
    std::swap(answers, waived);
}

std::vector<std::shared_ptr<const ExerciseQuestion>> ExerciseQuestion::AllOf(
    Lesson lesson, Source source) {
  const auto shared = std::make_shared<const Lesson>(std::move(lesson));
  std::vector<std::shared_ptr<const ExerciseQuestion>> questions;
  for (Exercise& each : shared->course.exercises(*shared->input)) {
    questions.push_back(
        std::make_shared<ExerciseQuestion>(shared, std::move(each), source));
  }
  return questions;
}

Json ExerciseQuestion::ToRegression() const {
  return lesson->input->ToRegression();
}

std::vector<QuestionPtr> ExerciseQuestion::Siblings() const {
  std::vector<QuestionPtr> siblings = {shared_from_this()};
  if (lesson->target == nullptr) return siblings;
  for (const auto& each : AllOf(*lesson, source)) {
    if (each->exercise.variant == exercise.variant) siblings.push_back(each);
  }
  return siblings;
}

// Toward fewer choices, and then the plainest, which are zeros.
std::vector<Reduction> ExerciseQuestion::Reductions() const {
  if (lesson->target == nullptr) return {};
  const auto from = [this](Bytes bytes) -> CasePtr {
    if (bytes == lesson->bytes) return nullptr;
    const Lesson smaller = {lesson->course, lesson->declared,
                            lesson->target->decode(bytes), lesson->target,
                            bytes};
    for (const auto& each : AllOf(smaller, source)) {
      if (each->exercise.variant == exercise.variant) return each;
    }
    return nullptr;
  };
  const Bytes& bytes = lesson->bytes;
  const size_t header =
      std::min(lesson->target->records.header_size, bytes.size());
  const size_t record =
      std::max<size_t>(lesson->target->records.record_size, 1);
  const auto dropped = [=](size_t first, size_t count) {
    Bytes rest = bytes;
    const auto start =
        rest.begin() + static_cast<ptrdiff_t>(header + first * record);
    rest.erase(start, start + static_cast<ptrdiff_t>(count * record));
    return from(rest);
  };
  const auto zeroed = [=](size_t first, size_t count) {
    Bytes plainer = bytes;
    std::fill_n(&plainer[first], count, 0);
    return from(plainer);
  };
  return {{(bytes.size() - header) / record, dropped}, {bytes.size(), zeroed}};
}

}  // namespace plumbline::targets
