// conform and the kit, for the subjects whose inputs are files.
#include <gmock/gmock.h>

#include "cli/tests/run_plumbline.h"
#include "harness/process/scratch.h"
#include "plumbline/pprof.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"
#include "targets/conformance/suite.h"
#include "targets/engine/regression.h"

namespace plumbline::cli {
namespace {

class Suites : public testing::TestWithParam<std::string> {
 protected:
  // Examples' files are kept, so they go in the scratch folder.
  Outcome Ask(Words options, const Words& adapter, Words environment = {}) {
    options.insert(options.begin(),
                   {"conform", "--subject", GetParam(), "--timeout", "30"});
    if (GetParam() == "frames")
      options.insert(options.end(), {"--versions", "3.12,3.12-native"});
    if (GetParam() == "pclntab")
      options.insert(options.end(), {"--versions", "1.17"});
    options.emplace_back("--");
    options.insert(options.end(), adapter.begin(), adapter.end());
    environment.push_back("TMPDIR=" + scratch_.path());
    return RunPlumbline(options, "", environment);
  }

  static std::string Built(const char* kind) {
    return Format(PLUMBLINE_BINARY_DIR "/cli/kit_{}_{}", kind, GetParam());
  }

  harness::ScratchFolder scratch_;
};

TEST_P(Suites, AUsersRightCodePasses) {
  EXPECT_TRUE(
      Says(Ask({}, {Built("adapter")}), 0, " 0 failed, 0 warnings, 0 skipped"));
}

// In process, as an adapter for each would take minutes under the sanitizers.
// `ci/matrix conform` runs those.
TEST_P(Suites, EachPlantedBugFailsAShippedSeed) {
  const targets::Subject& subject = targets::FindSubject(GetParam());
  std::vector<targets::Question> questions;
  for (const std::string& name : subject.suite->seeded) {
    const targets::SubjectTarget target = targets::FindTarget(name);
    for (const std::string& path :
         ListFiles(target.SeedFolder(PLUMBLINE_SOURCE_DIR))) {
      for (const auto& each : subject.suite->questions(
               *target.target->decode(AsBytes(ReadFile(path)))))
        questions.push_back(each);
    }
  }
  const auto fails = [&](const std::string& bug) {
    const targets::Solver solve = subject.suite->solver({bug});
    return std::any_of(questions.begin(), questions.end(),
                       [&](const targets::Question& each) {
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
  const harness::Completed run = harness::Run(
      {{Built("fuzzer"), "-runs=0", seeds}, {"KIT_BUG=1"}, scratch_.path()},
      120);
  ASSERT_THAT(run.errors,
              testing::HasSubstr(std::string(targets::kFindingMarker)));
  const Words repro = {"repro", ListFiles(scratch_.path()).at(0), "--fuzzer",
                       Built("fuzzer")};
  EXPECT_TRUE(Says(RunPlumbline(repro), 0, "PASS"));
  EXPECT_THAT(RunPlumbline(repro, "", {"KIT_BUG=1"}).output,
              testing::ContainsRegex("wanted|should be"));
}

INSTANTIATE_TEST_SUITE_P(Conform, Suites,
                         testing::Values("frames", "inlining", "pclntab",
                                         "pprof"),
                         [](const auto& test) { return test.param; });

class OneSuite : public Suites {};

TEST_P(OneSuite, ABugIsNamedRepeatedAndKnownOnAnySeed) {
  const std::string known = scratch_.path() + "/known";
  const Words buggy = {kPlumbline, "adapter", "--planted", "padding_missed"};
  EXPECT_TRUE(Says(Ask({"--write-known-failures", known}, buggy), 1, "FAIL"));
  const Outcome run = Ask({"--json", "--seed", "2"}, buggy);
  const std::vector<JsonView> groups =
      ParseJson(run.output, run.errors)["groups"].Items();
  ASSERT_EQ(groups.size(), 1U);
  EXPECT_EQ(groups[0]["id"].String(), "padding_missed");
  const JsonView example = groups[0]["example"];
  const std::string again =
      harness::MustRun({{"sh", "-c", example["repeat"].String()}}, 60).output;
  EXPECT_THAT(example["problem"].String(),
              testing::StartsWith("got:    " + ReplaceAll(again, "\t", " ")));
  EXPECT_TRUE(Exists(example["keep"].String()));
  EXPECT_TRUE(Says(Ask({"--seed", "2", "--known-failures", known}, buggy), 0,
                   "KNOWN padding_missed"));
  // That seed's case is a new question, which only the bug's name accepts.
  const Words more = {"--regressions", DirectoryName(example["keep"].String()),
                      "--known-failures", known};
  EXPECT_TRUE(Says(Ask(more, buggy), 1, "is not among the known failures"));
  scratch_.Write("known", "1.17 padding_missed\n");
  EXPECT_TRUE(Says(Ask(more, buggy), 0, "KNOWN padding_missed"));
}

INSTANTIATE_TEST_SUITE_P(Conform, OneSuite, testing::Values("pclntab"));

// What is said of our replies once `spoil` has had them, on the shipped seeds.
std::set<std::string> Symptoms(
    const std::string& name,
    const std::function<std::string(const std::string&)>& spoil) {
  const targets::Suite& suite = *targets::FindSubject(name).suite;
  const targets::SubjectTarget target = targets::FindTarget(suite.seeded[0]);
  std::set<std::string> symptoms;
  for (const std::string& path :
       ListFiles(target.SeedFolder(PLUMBLINE_SOURCE_DIR))) {
    for (const auto& each :
         suite.questions(*target.target->decode(AsBytes(ReadFile(path))))) {
      if (each.topic.id != targets::kValid.id) continue;
      if (const auto finding =
              each.judge(spoil(suite.solver({})(each.request)), {}))
        symptoms.insert(finding->cause);
    }
  }
  return symptoms;
}

auto Edited(void (*edit)(pprof::Profile&)) {
  return [edit](const std::string& reply) {
    pprof::Profile profile;
    std::string file;
    EXPECT_FALSE(pprof::Read(targets::FileOf(reply).value(), profile));
    edit(profile);
    EXPECT_FALSE(pprof::Write(profile, file));
    return std::string(targets::kOkWithFile) + file;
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
  using testing::ElementsAre;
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
  const auto stored = [&](const std::string& name) {
    return suite
        .questions(*targets::LoadRegression(
                        PLUMBLINE_SOURCE_DIR "/regressions/pprof/" + name)
                        .input)
        .at(0);
  };
  EXPECT_FALSE(stored("dangling_mapping.json").ordinary());
  EXPECT_FALSE(stored("dangling_mapping.json").judge("error", {}));
  const targets::Declared strict = {{"--refuses-unlike-types", ""}};
  EXPECT_FALSE(stored("incompatible_types.json").judge("error", strict));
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
  const auto unknown =
      suite
          .questions(*targets::LoadRegression(
                          PLUMBLINE_SOURCE_DIR
                          "/regressions/inlining/constructed_unsymbolized.json")
                          .input)
          .at(0);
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

TEST(SuiteProtocol, ABadRequestOrReplyIsNamed) {
  const Outcome served =
      RunPlumbline({"adapter"},
                   "pclntab zz /dev/null\nmerge\nframes 3.12 1000 "
                   "/dev/null\nframes 2.7 0 /dev/null\n");
  EXPECT_EQ(served.output, "error\nerror\nerror\nunsupported\n");
  EXPECT_TRUE(Says(served, 2, "request 2: expected merge FOLDER"));
  const harness::ScratchFolder scratch;
  EXPECT_TRUE(Says(RunPlumbline({"conform", "--subject", "pprof", "--", "sed",
                                 "-u", "s/.*/ok/"},
                                "", {"TMPDIR=" + scratch.path()}),
                   1, "out.pb.gz: No such file"));
}

}  // namespace
}  // namespace plumbline::cli
