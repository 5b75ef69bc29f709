// Gathers the cases of a suite, and turns them into questions.
#ifndef TARGETS_CONFORMANCE_CASES_H_
#define TARGETS_CONFORMANCE_CASES_H_

#include "targets/conformance/suite.h"

namespace plumbline::targets {

std::vector<Question> QuestionsOf(const Suite& suite, const CasePtr& input);

/// By variant: those of the generated and the shipped cases, and of the user's
/// `regressions`. Each variant's first is a plain and valid one.
std::map<std::string, std::vector<Question>> GatherQuestions(
    const Subject& subject, const Suite::Scope& scope,
    const std::vector<JsonView>& regressions);

/// The regression files in corpus/SUBJECT/vectors.
std::vector<CasePtr> LoadStoredVectors(const std::string& root,
                                       const std::string& subject);

}  // namespace plumbline::targets

#endif  // TARGETS_CONFORMANCE_CASES_H_
