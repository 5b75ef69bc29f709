#include "harness/fuzz/fuzzer.h"
#include "targets/engine/course.h"

namespace plumbline::harness {

KitTerms TermsOfCourse(const targets::Subject& subject) {
  KitTerms terms = {subject.name};
  terms.variant_of = [&subject](const targets::Case& input) {
    const auto exercises = subject.course->exercises(input);
    return exercises.empty() ? subject.name : exercises.front().variant;
  };
  terms.id_of = [&subject](std::string_view cause) {
    for (const targets::PlantedBug& bug : subject.planted) {
      if (bug.fault == cause) return bug.name;
    }
    return std::string();
  };
  // One input gives both sorts of exercise.
  terms.is_damaged = [](const targets::Case&) { return false; };
  terms.siblings = [](const std::string&) {
    return std::vector<std::string>();
  };
  return terms;
}

}  // namespace plumbline::harness
