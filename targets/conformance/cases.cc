#include "targets/conformance/suite.h"

#include <algorithm>

#include "oracles/choices.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/input_case.h"
#include "targets/engine/regression.h"

namespace plumbline::targets {

std::vector<Question> QuestionsOf(const Suite& suite, const CasePtr& input) {
  const auto* decoded = dynamic_cast<const InputCase*>(input.get());
  std::vector<Question> questions =
      suite.questions(*(decoded != nullptr ? decoded->Decoded() : input));
  for (Question& each : questions) {
    if (!each.input) each.input = [input] { return input; };
  }
  return questions;
}

std::map<std::string, std::vector<Question>> GatherQuestions(
    const Subject& subject, const Suite::Scope& scope,
    const std::vector<JsonView>& regressions) {
  const Suite& suite = *subject.suite;
  std::map<std::string, std::vector<Question>> all;
  if (suite.recorded_here) {
    for (Question& each : suite.recorded_here(scope))
      all[each.variant].push_back(std::move(each));
    return all;
  }
  const auto add = [&](const CasePtr& input) {
    for (Question& each : QuestionsOf(suite, input))
      all[each.variant].push_back(std::move(each));
  };
  const auto add_regression = [&](const CasePtr& input) {
    for (const CasePtr& each :
         suite.widen ? suite.widen(*input, scope) : std::vector{input})
      add(each);
  };
  oracle::Random random(scope.seed);
  // From short choices to long, so that the plainest come first.
  for (const std::string& name : suite.generators) {
    const Target& target = *FindTarget(name).target;
    for (size_t i = 0;
         i < suite.generated || all.size() < suite.variants.size(); ++i) {
      const Bytes bytes = random.Bytes(target.max_input_size *
                                       (i % suite.generated) / suite.generated);
      add(std::make_shared<InputCase>(target, std::string(AsText(bytes))));
    }
  }
  for (const CasePtr& each : suite.cases(scope)) add(each);
  for (const std::string& path : RegressionFiles(scope.root, subject.name))
    add_regression(LoadRegression(path).input);
  for (const CasePtr& each : SeedCases(scope.root, suite.seeded)) add(each);
  for (const JsonView& file : regressions)
    add_regression(subject.load_regression(file));
  for (auto& [variant, questions] : all) {
    const auto plain = std::ranges::find_if(
        questions, [](auto& each) { return each.topic.id == kValid.id; });
    if (plain != questions.end())
      std::rotate(questions.begin(), plain, plain + 1);
  }
  return all;
}

std::vector<CasePtr> LoadStoredVectors(const std::string& root,
                                       const std::string& subject) {
  std::vector<CasePtr> cases;
  for (const std::string& path :
       ListFiles(Format("{}/corpus/{}/vectors", root, subject), ".json")) {
    cases.push_back(LoadRegression(path).input);
  }
  return cases;
}

}  // namespace plumbline::targets
