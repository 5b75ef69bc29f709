// `conform` and its gate, in process.
#include "harness/conform/conform.h"

#include <gmock/gmock.h>

#include "oracles/choices.h"
#include "support/format.h"
#include "targets/engine/input_case.h"

namespace plumbline::harness {
namespace {

using targets::CasePtr;
using targets::Question;
using targets::Solver;

class Gate : public testing::TestWithParam<const targets::Subject*> {
 protected:
  // A suite of a few seeds: one that shows the bug, and some that do not.
  void Plant(const targets::PlantedBug& bug) {
    const targets::Suite& whole = *GetParam()->suite;
    buggy = whole.solver({bug.name});
    const std::vector<CasePtr> seeds = targets::SeedCases(
        PLUMBLINE_SOURCE_DIR,
        whole.seeded.empty() ? std::vector{bug.target} : whole.seeded);
    std::vector<CasePtr> cases;
    std::set<std::string> variants;
    questions.clear();
    bool shown = false;
    size_t right_cases = 0;
    for (const CasePtr& input : seeds) {
      if (shown && right_cases == 3) break;
      const std::vector<Question> its = QuestionsOf(whole, input);
      const auto has = [&](bool wrong) {
        return std::ranges::any_of(its, [&](const Question& each) {
          return each.judge(buggy(each.request), {}).has_value() == wrong &&
                 (wrong || each.topic.id == targets::kValid.id);
        });
      };
      const bool shows = !shown && has(/*wrong=*/true);
      if (!shows && (right_cases == 3 || !has(/*wrong=*/false))) continue;
      shown = shown || shows;
      right_cases += shows ? 0 : 1;
      cases.push_back(input);
      for (const Question& each : its) variants.insert(each.variant);
      Append(questions, its);
    }
    ASSERT_TRUE(shown && right_cases > 0);
    targets::Suite small = whole;
    small.variants = {variants.begin(), variants.end()};
    small.seeded = small.generators = {};
    small.cases = [cases](const targets::Suite::Scope&) { return cases; };
    subject = *GetParam();
    subject.name = "small";  // It has no regressions.
    subject.suite = std::make_shared<targets::Suite>(small);
  }

  Conformance Ask(const Solver& solver, const std::string& file) {
    known = {file, "known",
             [](std::string_view text) { return std::string(text); }};
    return Conform({.subject = &subject, .solver = solver, .known = &known});
  }

  // The bug, but with one of its right answers made wrong. If it can, it takes
  // another bug's answer, which may well have a symptom that is known.
  Solver Spoilt() {
    const auto& bugs = subject.planted;
    while (true) {
      const Question& question = questions[random.Below(questions.size())];
      const targets::PlantedBug& other = bugs[random.Below(bugs.size())];
      if (other.needs_sanitizer || question.topic.id != targets::kValid.id)
        continue;
      const size_t index = random.Below(question.answers);
      const Question alone = question.Alone(index);
      if (alone.judge(buggy(alone.request), {})) continue;
      std::string wrong = subject.suite->solver({other.name})(alone.request);
      if (!alone.judge(wrong, {})) wrong = targets::kError;
      const std::string reply = buggy(question.request);
      const auto views = question.AnswersIn(reply);
      std::vector<std::string> answers(views.begin(), views.end());
      answers[index] = wrong;
      return [=, this,
              spoilt = question.request](const targets::Request& request) {
        const bool is_it = request.words == spoilt.words &&
                           BytesOf(request) == BytesOf(spoilt);
        return is_it ? Join(answers, " ") : buggy(request);
      };
    }
  }

  static std::string BytesOf(const targets::Request& request) {
    std::string bytes;
    for (size_t i = 0; request.files && i < request.files->size(); ++i)
      bytes += (*request.files)[i].bytes;
    return bytes;
  }

  oracle::Random random{231};
  targets::Subject subject;
  std::vector<Question> questions;
  KnownFailures known;
  Solver buggy;
};

// It takes the next bug each time: `ci/matrix conform` repeats it for them all.
TEST_P(Gate, FailsOnceAnyAnswerIsSpoiltOrTheBugIsFixed) {
  static std::map<std::string, size_t> turns;
  std::vector<targets::PlantedBug> bugs = GetParam()->planted;
  // No seed has a table that is large enough for size_cap.
  std::erase_if(bugs, [](const auto& bug) {
    return bug.needs_sanitizer || bug.name == "size_cap";
  });
  const targets::PlantedBug& bug =
      bugs[turns[GetParam()->name]++ % bugs.size()];
  SCOPED_TRACE(bug.name);
  ASSERT_NO_FATAL_FAILURE(Plant(bug));
  const Conformance first = Ask(buggy, "");
  ASSERT_EQ(first.report.Count().ExitStatus(), 1);
  const std::string file = known.Rewritten(first.findings);
  EXPECT_EQ(Ask(buggy, file).report.Count().ExitStatus(), 0);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(Ask(Spoilt(), file).report.Count().ExitStatus(), 1);
  const Report fixed = Ask(subject.suite->solver({}), file).report;
  EXPECT_EQ(fixed.Count().ExitStatus(), 1);
  EXPECT_THAT(fixed.unexpected_passes, testing::Not(testing::IsEmpty()));
}

TEST_P(Gate, GroupsRefusalsByTheirReasonsAndPinsNone) {
  ASSERT_NO_FATAL_FAILURE(Plant(GetParam()->planted[0]));
  // Each reply has other numbers.
  const auto refuser = [&](const std::string& reason) -> Solver {
    return [=, this](const targets::Request&) {
      return Format("error {} at {:#x} in /tmp/a", reason, random.Below(999));
    };
  };
  const Conformance first = Ask(refuser("no\x1b[2J <table>"), "");
  for (const FailureGroup& group : first.report.groups)
    EXPECT_THAT(group.summary, testing::EndsWith("<table> at _ in _"));
  const std::string shown = first.report.Text() + first.report.JUnit();
  EXPECT_THAT(shown, testing::HasSubstr("&#60;table&#62; at 0x"));
  EXPECT_THAT(shown, testing::Not(testing::HasSubstr("\x1b[2J")));
  const std::string file = known.Rewritten(first.findings);
  EXPECT_EQ(Ask(refuser("reworded"), file).report.Count().ExitStatus(), 0);
}

TEST(ConformInProcess, ReasonsPartFindingsUpToALimit) {
  ConformOptions options = {
      .subject = &targets::FindSubject("linetable"),
      .declared = {{"--versions", "3.9"}, {"--max-table-size", "8"}}};
  for (const std::pair<size_t, int> each : {std::pair(2, 2), {26, 21}}) {
    options.solver = [&](const targets::Request& request) {
      const size_t kind = std::hash<std::string>()(request.words[2]);
      return "error no " + std::string(1 + kind % each.first, 'x');
    };
    EXPECT_EQ(std::ranges::count(harness::Conform(options).report.groups,
                                 "valid_table_refused", &FailureGroup::id),
              each.second);
  }
}

TEST(ConformInProcess, RefusingEverySteppedStateIsNoPass) {
  targets::Subject subject = targets::FindSubject("frames");
  targets::Suite suite = *subject.suite;
  suite.seeded = suite.generators = {};
  subject.suite = std::make_shared<targets::Suite>(suite);
  const Solver ours = suite.solver({});
  const auto refuser = [&](const targets::Request& request) -> std::string {
    const std::string reply = ours(request);
    return Contains(reply, ToHex(AsBytes("steps.py"))) ? "more end" : reply;
  };
  const Report report = harness::Conform({.subject = &subject,
                                          .solver = refuser,
                                          .declared = {{"--versions", "3.10"}}})
                            .report;
  EXPECT_EQ(report.Count().ExitStatus(), 2);
  EXPECT_THAT(report.rows[0].note, testing::HasSubstr("over a third"));
}

TEST(ConformInProcess, AnOptionNeedAcceptOnlyTheOrdinaryAnswers) {
  targets::Subject subject = targets::FindSubject("pclntab");
  targets::Suite suite = *subject.suite;
  suite.conventions = {{"--mine"}};
  suite.questions = [plain = suite.questions](const targets::Case& input) {
    std::vector<Question> all = plain(input);
    for (Question& each : all) {
      each.waived = [is = each.ordinary()](const targets::Declared& declared) {
        return is && declared.contains("--mine");
      };
    }
    return all;
  };
  subject.suite = std::make_shared<targets::Suite>(suite);
  const auto groups = harness::Conform({.subject = &subject,
                                        .solver = [](auto&) { return "error"; },
                                        .declared = {{"--versions", "1.18"}}})
                          .report.groups;
  ASSERT_EQ(groups.size(), 2U) << "one is on padding, which is not ordinary";
  for (const FailureGroup& each : groups)
    EXPECT_EQ(each.option, each.id == "good_file_refused" ? "--mine" : "");
}

TEST(ConformInProcess, TimeGoesOnWithCasesThatTheSuiteLacks) {
  const targets::Subject& subject = targets::FindSubject("linetable");
  const Solver ours = subject.suite->solver({});
  std::set<std::vector<std::string>> seen;
  ConformOptions options = {
      .subject = &subject,
      .declared = {{"--versions", "3.9"}, {"--max-table-size", "40"}}};
  options.solver = [&](const targets::Request& request) {
    seen.insert(request.words);
    return ours(request);
  };
  ASSERT_TRUE(harness::Conform(options).report.Count().ok());
  // It ends at the first new request, so that no clock decides the test.
  options.solver = [&](const targets::Request& request) {
    if (!seen.contains(request.words)) throw std::domain_error("new");
    return ours(request);
  };
  options.seconds = 200;
  EXPECT_THROW(harness::Conform(options), std::domain_error);
}

INSTANTIATE_TEST_SUITE_P(Conform, Gate, testing::ValuesIn(targets::Subjects()),
                         [](const auto& test) { return test.param->name; });

}  // namespace
}  // namespace plumbline::harness
