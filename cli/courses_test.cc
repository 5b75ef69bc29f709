// conform and the kit, for the subjects whose inputs are files.
#include <gmock/gmock.h>

#include "cli/recorded_profiles.h"
#include "harness/process/scratch.h"
#include "plumbline/pprof.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"
#include "targets/engine/course_question.h"

namespace plumbline::cli {
namespace {

class Courses : public testing::TestWithParam<std::string> {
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

TEST_P(Courses, AUsersRightCodePasses) {
  EXPECT_TRUE(
      Says(Ask({}, {Built("adapter")}), 0, " 0 failed, 0 warnings, 0 skipped"));
}

// In process, as an adapter for each would take minutes under the sanitizers.
// `ci/matrix conform` runs those.
TEST_P(Courses, EachPlantedBugFailsAShippedSeed) {
  const targets::Subject& subject = targets::FindSubject(GetParam());
  std::vector<targets::Exercise> exercises;
  for (const std::string& name : subject.course->seeded) {
    const targets::SubjectTarget target = targets::FindTarget(name);
    for (const std::string& path :
         ListFiles(target.SeedFolder(PLUMBLINE_SOURCE_DIR))) {
      for (const auto& each : subject.course->exercises(
               *target.target->decode(AsBytes(ReadFile(path)))))
        exercises.push_back(each);
    }
  }
  const auto fails = [&](const std::string& bug) {
    const targets::Solver solve = subject.course->solver({bug});
    return std::any_of(exercises.begin(), exercises.end(),
                       [&](const targets::Exercise& each) {
                         return each.judge(solve(each.task), {}).has_value();
                       });
  };
  EXPECT_FALSE(fails(""));
  for (const targets::PlantedBug& bug : subject.planted)
    EXPECT_TRUE(fails(bug.name)) << bug.name;
}

TEST_P(Courses, TheKitFindsAUsersBug) {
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

INSTANTIATE_TEST_SUITE_P(Conform, Courses,
                         testing::Values("frames", "inlining", "pclntab",
                                         "pprof"),
                         [](const auto& test) { return test.param; });

class OneCourse : public Courses {};

TEST_P(OneCourse, ABugIsNamedShrunkRepeatedAndKnownOnAnySeed) {
  const std::string known = scratch_.path() + "/known";
  const Words buggy = {kPlumbline, "adapter", "--planted", "padding_missed"};
  const Outcome run = Ask({"--json", "--write-known-failures", known}, buggy);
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
  EXPECT_TRUE(
      Says(Ask({"--regressions", DirectoryName(example["keep"].String()),
                "--seed", "2", "--known-failures", known},
               buggy),
           0, "KNOWN padding_missed"));
}

INSTANTIATE_TEST_SUITE_P(Conform, OneCourse, testing::Values("pclntab"));

TEST(CourseKnownFailures, AnotherSeedsCasesRenameNoFixedOne) {
  // On images that its first run did not meet, it gives lines that no known
  // fault explains.
  const harness::ScratchFolder scratch;
  const std::string adapter = scratch.Write(
      "adapter.py", R"(import hashlib, pathlib, re, subprocess, sys
ours = subprocess.Popen([sys.argv[1], "adapter", "--planted", "instruction_late"], stdin=-1, stdout=-1, bufsize=0)
folder = pathlib.Path(__file__).parent
for line in sys.stdin.buffer:
    if line.startswith(b"native"):
        print("unsupported", flush=True)
        continue
    ours.stdin.write(line)
    reply = ours.stdout.readline()
    met = folder / hashlib.sha1(open(line.split()[-1], "rb").read()).hexdigest()
    if not (folder / "known").exists():
        met.touch()
    print((reply if met.exists() else re.sub(rb":\d+ ", b":999 ", reply)).decode(), end="", flush=True)
)");
  const auto ask = [&](const char* seed, const char* option) {
    return RunPlumbline(
        {"conform", "--subject", "frames", "--versions", "3.12", "--paused",
         "--timeout", "30", "--seed", seed, option, scratch.path() + "/known",
         "--", "/usr/bin/python3", adapter, kPlumbline},
        "", {"TMPDIR=" + scratch.path()});
  };
  EXPECT_TRUE(
      Says(ask("1", "--write-known-failures"), 1, "FAILED instruction_late"));
  EXPECT_TRUE(Says(ask("2", "--known-failures"), 0, "KNOWN instruction_late"));
}

// What is said of our replies once `spoil` has had them, on the shipped seeds.
std::set<std::string> Symptoms(
    const std::string& name,
    const std::function<std::string(const std::string&)>& spoil) {
  const targets::Course& course = *targets::FindSubject(name).course;
  const targets::SubjectTarget target = targets::FindTarget(course.seeded[0]);
  std::set<std::string> symptoms;
  for (const std::string& path :
       ListFiles(target.SeedFolder(PLUMBLINE_SOURCE_DIR))) {
    for (const auto& each :
         course.exercises(*target.target->decode(AsBytes(ReadFile(path))))) {
      if (each.topic.id != targets::kValid.id) continue;
      if (const auto finding =
              each.judge(spoil(course.solver({})(each.task)), {}))
        symptoms.insert(finding->cause);
    }
  }
  return symptoms;
}

TEST(CourseSymptoms, AFaultThatNobodyPlantedIsNamedByWhatDiffers) {
  using pprof::Profile;
  const auto edited = [](void (*edit)(Profile&)) {
    return [edit](const std::string& reply) {
      Profile profile;
      std::string file;
      EXPECT_FALSE(pprof::Read(targets::FileOf(reply).value(), profile));
      edit(profile);
      EXPECT_FALSE(pprof::Write(profile, file));
      return std::string(targets::kOkWithFile) + file;
    };
  };
  const auto lines_moved = edited([](Profile& profile) {
    for (auto& location : profile.locations) {
      for (auto& line : location.lines) line.line ^= 1 << 20;
    }
  });
  const auto lines_reversed = edited([](Profile& profile) {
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

TEST(CourseProtocol, ABadRequestOrReplyIsNamed) {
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
