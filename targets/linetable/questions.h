// What `conform` and the kit ask about a line table.
#ifndef TARGETS_LINETABLE_QUESTIONS_H_
#define TARGETS_LINETABLE_QUESTIONS_H_

#include "targets/conformance/suite.h"

namespace plumbline::targets::linetable {

inline constexpr const char* kNulTerminated = "--nul-terminated";

std::vector<Convention> AllConventions();

/// One for each kind of offset in a TableCase.
std::vector<Question> QuestionsAbout(const Case& input);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_QUESTIONS_H_
