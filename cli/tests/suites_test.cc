// conform and the kit, for the subjects whose inputs are files.
#include "cli/tests/run_plumbline.h"
#include "targets/conformance/suite.h"
#include "targets/engine/input_case.h"
#include "targets/engine/regression.h"

namespace plumbline::cli {
namespace {

std::vector<targets::Question> SeededQuestions(const targets::Suite& suite,
                                               const Words& targets) {
  std::vector<targets::Question> all;
  for (const auto& seed : targets::SeedCases(PLUMBLINE_SOURCE_DIR, targets))
    Append(all, QuestionsOf(suite, seed));
  return all;
}

targets::Question StoredQuestion(const std::string& subject,
                                 const std::string& name) {
  const targets::Regression file = targets::LoadRegression(
      Format(PLUMBLINE_SOURCE_DIR "/regressions/{}/{}.json", subject, name));
  return file.subject->suite->questions(*file.input).at(0);
}

class Suites : public InShell, public testing::WithParamInterface<std::string> {
 protected:
  // Examples' files are kept, so they go in the scratch folder.
  Outcome Ask(const std::string& words) {
    return Shell(Format("TMPDIR=$PWD plumbline conform --subject {} {} {}",
                        GetParam(),
                        GetParam() == "frames" ? "--versions 3.12,3.12-native"
                        : GetParam() == "pclntab" ? "--versions 1.17"
                                                  : "",
                        "--timeout 30 " + words));
  }

  static std::string Built(const char* kind) {
    return Format(PLUMBLINE_BINARY_DIR "/cli/kit_{}_{}", kind, GetParam());
  }
};

TEST_P(Suites, AUsersRightCodePasses) {
  EXPECT_SAYS(Ask("-- " + ShellQuote(Built("adapter"))), 0,
              " 0 failed, 0 warnings, 0 skipped");
}

// In process, as an adapter for each would take minutes under the sanitizers.
// `ci/matrix conform` runs those.
TEST_P(Suites, EachPlantedBugFailsAShippedSeed) {
  const targets::Subject& subject = targets::FindSubject(GetParam());
  const auto questions = SeededQuestions(*subject.suite, subject.suite->seeded);
  const auto fails = [&](const std::string& bug) {
    const targets::Solver solve = subject.suite->solver({bug});
    return std::ranges::any_of(questions, [&](const targets::Question& each) {
      return each.judge(solve(each.request), {}).has_value();
    });
  };
  EXPECT_FALSE(fails(""));
  for (const targets::PlantedBug& bug : subject.planted)
    EXPECT_TRUE(fails(bug.name)) << bug.name;
}

TEST_P(Suites, TheKitFindsAUsersBug) {
  if (!Exists(Built("fuzzer"))) GTEST_SKIP() << "this build has no libFuzzer";
  const std::string seeds =
      targets::FindTarget(targets::FindSubject(GetParam()).kit_target)
          .SeedFolder(PLUMBLINE_SOURCE_DIR);
  const std::string fuzzer = ShellQuote(Built("fuzzer"));
  ASSERT_THAT(
      Shell(Format("KIT_BUG=1 {} -runs=0 {}", fuzzer, ShellQuote(seeds)))
          .errors,
      HasSubstr(std::string(targets::kFindingMarker)));
  const std::string repro = "plumbline repro crash-* --fuzzer " + fuzzer;
  EXPECT_SAYS(Shell(repro), 0, "PASS");
  EXPECT_THAT(Shell("KIT_BUG=1 " + repro).output,
              testing::ContainsRegex("wanted|should be"));
}

INSTANTIATE_TEST_SUITE_P(Conform, Suites,
                         testing::Values("frames", "inlining", "pclntab",
                                         "pprof"),
                         [](const auto& test) { return test.param; });

class OneSuite : public Suites {};

TEST_P(OneSuite, ABugIsNamedRepeatedAndKnownOnAnySeed) {
  const std::string buggy = " -- plumbline adapter --planted padding_missed";
  EXPECT_SAYS(Ask("--write-known-failures known" + buggy), 1, "FAIL");
  const auto groups = JsonOf(Ask("--json --seed 2" + buggy))["groups"].Items();
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0]["id"].String(), "padding_missed");
  const JsonView example = groups[0]["example"];
  const std::string again = Must(example["repeat"].String());
  EXPECT_THAT(example["problem"].String(),
              testing::StartsWith("got:    " + ReplaceAll(again, "\t", " ")));
  EXPECT_TRUE(Exists(example["keep"].String()));
  const std::string gate = " --known-failures known" + buggy;
  EXPECT_SAYS(Ask("--seed 2" + gate), 0, "KNOWN padding_missed");
  // That seed's case is a new question, which only the bug's name accepts.
  const std::string more =
      "--regressions " + ShellQuote(DirectoryName(example["keep"].String()));
  EXPECT_SAYS(Ask(more + gate), 1, "is not among the known failures");
  Put("known", "1.17 padding_missed\n");
  EXPECT_SAYS(Ask(more + gate), 0, "KNOWN padding_missed");
}

INSTANTIATE_TEST_SUITE_P(Conform, OneSuite, testing::Values("pclntab"));

// What is said of our replies once `spoil` has had them, on the shipped seeds.
std::set<std::string> Symptoms(
    const std::string& name,
    const std::function<std::string(const std::string&)>& spoil) {
  const targets::Suite& suite = *targets::FindSubject(name).suite;
  std::set<std::string> symptoms;
  for (const auto& each : SeededQuestions(suite, {suite.seeded[0]})) {
    if (each.topic.id != targets::kValid.id) continue;
    if (const auto finding =
            each.judge(spoil(suite.solver({})(each.request)), {}))
      symptoms.insert(finding->cause);
  }
  return symptoms;
}

auto Edited(void (*edit)(pprof::Profile&)) {
  return [edit](const std::string& reply) {
    pprof::Profile profile;
    EXPECT_FALSE(pprof::Read(targets::FileOf(reply).value(), profile));
    edit(profile);
    return std::string(targets::kOkWithFile) + BytesOf(profile);
  };
}

TEST(SuiteSymptoms, AFaultThatNobodyPlantedIsNamedByWhatDiffers) {
  using pprof::Profile;
  const auto lines_moved = Edited([](Profile& profile) {
    for (auto& location : profile.locations) {
      for (auto& line : location.lines) line.line ^= 1 << 20;
    }
  });
  const auto lines_reversed = Edited([](Profile& profile) {
    for (auto& location : profile.locations)
      std::reverse(location.lines.begin(), location.lines.end());
  });
  EXPECT_THAT(Symptoms("inlining", lines_moved), ElementsAre("wrong line"));
  EXPECT_THAT(Symptoms("inlining", lines_reversed),
              ElementsAre("Lines out of order"));
  EXPECT_THAT(Symptoms("pprof", lines_moved),
              ElementsAre("wrong line numbers"));
  EXPECT_THAT(Symptoms("pclntab",
                       [](const std::string& reply) {
                         return ReplaceAll(reply, "net/http.", "http.");
                       }),
              testing::Contains("wrong function"));
  EXPECT_THAT(Symptoms("frames",
                       [](const std::string& reply) {
                         return ReplaceAll(reply, ":none", ":7");
                       }),
              ElementsAre("line where there is none"));
}

TEST(SuiteConventions, AMergersHabitsPassOnlyWhenDeclared) {
  const targets::Suite& suite = *targets::FindSubject("pprof").suite;
  const auto cases = suite.cases({PLUMBLINE_SOURCE_DIR, 1});
  // The second input of this one has no samples.
  const targets::Question pair = suite.questions(*cases.at(23)).at(0);
  std::string first = "ok\n" + pair.request.files->front().bytes;
  EXPECT_TRUE(pair.judge(first, {}));
  EXPECT_FALSE(pair.judge(first, {{"--skips-empty", ""}}));
  first = Edited([](pprof::Profile& profile) {
    for (auto& line : profile.locations[0].lines) line.column = 0;
  })(first);
  EXPECT_TRUE(pair.judge(first, {{"--skips-empty", ""}}));
  EXPECT_FALSE(
      pair.judge(first, {{"--skips-empty", ""}, {"--no-columns", ""}}));
  const targets::Question dangling =
      StoredQuestion("pprof", "dangling_mapping");
  EXPECT_FALSE(dangling.ordinary());
  EXPECT_FALSE(dangling.judge("error", {}));
  const targets::Declared strict = {{"--refuses-unlike-types", ""}};
  EXPECT_FALSE(
      StoredQuestion("pprof", "incompatible_types").judge("error", strict));
  EXPECT_TRUE(pair.judge("error", strict));
}

TEST(SuiteConventions, LargeStacksAreAskedAndANamelessLineMayBeDeclared) {
  const targets::Suite& suite = *targets::FindSubject("inlining").suite;
  const auto large =
      suite.questions(*suite.cases({PLUMBLINE_SOURCE_DIR, 1}).back()).at(0);
  EXPECT_TRUE(large.ordinary());
  EXPECT_TRUE(large.judge(Edited([](pprof::Profile& profile) {
                            profile.samples[0].values[0] &= UINT32_MAX;
                          })(suite.solver({})(large.request)),
                          {}));
  const auto unknown = StoredQuestion("inlining", "constructed_unsymbolized");
  const std::string reply = Edited([](pprof::Profile& profile) {
    profile.functions.emplace_back();
    for (auto& each : profile.locations) {
      if (each.lines.empty())
        each.lines = {
            {static_cast<pprof::Index>(profile.functions.size() - 1)}};
    }
  })(suite.solver({})(unknown.request));
  EXPECT_EQ(unknown.judge(reply, {}).value().cause, "nameless Line");
  EXPECT_FALSE(unknown.judge(reply, {{"--nameless-lines", ""}}));
}

using SuiteProtocol = InShell;

TEST_F(SuiteProtocol, ABadRequestOrReplyIsNamed) {
  const Outcome served =
      Plumbline("adapter",
                "pclntab zz /dev/null\nmerge\nframes 3.12 1000 "
                "/dev/null\nframes 2.7 0 /dev/null\n");
  EXPECT_EQ(served.output, "error\nerror\nerror\nunsupported\n");
  EXPECT_SAYS(served, 2, "request 2: expected merge FOLDER");
  EXPECT_SAYS(
      Shell(
          "TMPDIR=$PWD plumbline conform --subject pprof -- sed -u 's/.*/ok/'"),
      1, "out.pb.gz: No such file");
}

}  // namespace
}  // namespace plumbline::cli
