#include "targets/conformance/cases.h"

#include <algorithm>

#include "oracles/choices.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"

namespace plumbline::targets {
namespace {

// A case that shrinks by the bytes that it was made from.
class Decoded final : public Case {
 public:
  Decoded(const Target& target, Bytes bytes)
      : target_(target), bytes_(std::move(bytes)) {}

  [[nodiscard]] const Case& meaning() const { return *meaning_; }
  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    return meaning_->Check(planted);
  }
  [[nodiscard]] std::string Describe() const override {
    return meaning_->Describe();
  }
  [[nodiscard]] Json ToRegression() const override {
    return meaning_->ToRegression();
  }

  // Toward fewer choices, and then the plainest, which are zeros.
  [[nodiscard]] std::vector<Reduction> Reductions() const override {
    const auto from = [this](const Bytes& bytes) -> CasePtr {
      return bytes == bytes_ ? nullptr
                             : std::make_shared<Decoded>(target_, bytes);
    };
    const size_t header = std::min(target_.records.header_size, bytes_.size());
    const size_t record = std::max<size_t>(target_.records.record_size, 1);
    const auto dropped = [=, this](size_t first, size_t count) {
      Bytes rest = bytes_;
      const auto start =
          rest.begin() + static_cast<ptrdiff_t>(header + first * record);
      rest.erase(start, start + static_cast<ptrdiff_t>(count * record));
      return from(rest);
    };
    const auto zeroed = [=, this](size_t first, size_t count) {
      Bytes plainer = bytes_;
      std::fill_n(&plainer[first], count, 0);
      return from(plainer);
    };
    return {{(bytes_.size() - header) / record, dropped},
            {bytes_.size(), zeroed}};
  }

 private:
  const Target& target_;
  Bytes bytes_;
  CasePtr meaning_ = target_.decode(bytes_);
};

}  // namespace

std::vector<Question> QuestionsOf(const Suite& suite, const CasePtr& input) {
  const auto* decoded = dynamic_cast<const Decoded*>(input.get());
  std::vector<Question> questions =
      suite.questions(decoded != nullptr ? decoded->meaning() : *input);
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
      add(std::make_shared<Decoded>(
          target, random.Bytes(target.max_input_size * (i % suite.generated) /
                               suite.generated)));
    }
  }
  for (const CasePtr& each : suite.cases(scope)) add(each);
  for (const std::string& path : RegressionFiles(scope.root, subject.name))
    add_regression(LoadRegression(path).input);
  for (const std::string& name : suite.seeded) {
    const SubjectTarget target = FindTarget(name);
    for (const std::string& path : ListFiles(target.SeedFolder(scope.root))) {
      const std::string bytes = ReadFile(path);
      add(std::make_shared<Decoded>(*target.target,
                                    Bytes(bytes.begin(), bytes.end())));
    }
  }
  for (const JsonView& file : regressions)
    add_regression(subject.load_regression(file));
  for (auto& [variant, questions] : all) {
    const auto plain = std::find_if(
        questions.begin(), questions.end(),
        [](const Question& each) { return each.topic.id == kValid.id; });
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
