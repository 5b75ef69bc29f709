// The files of ci/released/ still open, and mean what they meant.
#include <gmock/gmock.h>

#include <algorithm>

#include "cli/tests/run_plumbline.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/linetable/recorded.h"

namespace plumbline::cli {
namespace {

using testing::HasSubstr;

const std::string kV1 = PLUMBLINE_SOURCE_DIR "/ci/released/v1";
const std::string kV2 = PLUMBLINE_SOURCE_DIR "/ci/released/v2";

// Later releases may add keys.
void ExpectToHold(const Json& now, const Json& then) {
  const Json leaves = then.flatten();
  for (const auto& leaf : leaves.items()) {
    const Json& value = now.at(Json::json_pointer(
        ReplaceAll(leaf.key(), "native_thread_id", "native_id")));
    EXPECT_TRUE(value == leaf.value() ||
                (leaf.value().is_null() && value.empty()))
        << leaf.key();
  }
}

TEST(Released, FuzzInputsAndRegressions) {
  std::vector<std::string> files = ListFiles(kV1 + "/targets", ".json");
  for (const std::string& path : ListFiles(kV2 + "/targets", ".json"))
    files.push_back(path);
  EXPECT_EQ(files.size(), 22U);
  for (const std::string& path : files) {
    SCOPED_TRACE(path);
    const std::string input = path.substr(0, path.rfind('.'));
    const auto decoded = targets::FindTarget(BaseName(input))
                             .target->decode(AsBytes(ReadFile(input)));
    ExpectToHold(decoded->ToRegression()["input"],
                 LoadJson(path)["input"].json());
    EXPECT_FALSE(targets::LoadRegression(path).input->Check(""));
  }
}

TEST(Released, Vectors) {
  const auto vectors = targets::linetable::LoadVectors(kV1, 312);
  ASSERT_FALSE(vectors.empty());
  for (const auto& recorded : vectors) EXPECT_FALSE(CheckRecorded(recorded));
}

TEST(Released, KnownFailures) {
  const Outcome run =
      RunPlumbline({"conform", "--versions", "2.7,3.12", "--timeout", "30",
                    "--known-failures", kV1 + "/known-failures.txt", "--",
                    kPlumbline, "adapter", "--planted", "signed_line_delta",
                    "--planted", "unsigned_offset"});
  // Its counts cannot say which answers they were of.
  EXPECT_EQ(run.status, 2) << run.output;
  EXPECT_THAT(run.output, HasSubstr("KNOWN signed_line_delta"));
  EXPECT_THAT(run.output, HasSubstr("To write the file again: "));
}

// Each command reads its file as far as a bad line that is added at the end.
TEST(Released, LaterKnownFailuresParse) {
  const harness::ScratchFolder folder;
  const std::pair<std::string, std::vector<std::string>> runs[] = {
      {"conform.txt",
       {"conform", "--versions", "3.12", "--", kPlumbline, "adapter"}},
      {"conform-inlining.txt",
       {"conform", "--subject", "inlining", "--", kPlumbline, "adapter"}},
      {"fuzz.txt",
       {"fuzz", "inlining_structured", "--time", "1", "-j", "1", "--dir",
        folder.path() + "/campaign"}},
      {"probe.txt", {"probe", "--python", "/usr/bin/python3", "plumbline"}},
      {"probe-sampled.txt",
       {"probe", "--program", kV2 + "/program", "--profile",
        kV2 + "/program/samples.txt"}},
      {"audit.txt",
       {"audit",
        PLUMBLINE_SOURCE_DIR "/corpus/pprof/profiles/go126_mutex.pb.gz"}}};
  const bool has_fuzzers =
      Exists(PLUMBLINE_BINARY_DIR "/libexec/plumbline/inlining_structured");
  for (auto [name, words] : runs) {
    if (words[0] == "fuzz" && !has_fuzzers) continue;
    const std::string text =
        ReadFile(Format("{}/known-failures/{}", kV2, name));
    words.insert(words.begin() + 1,
                 {"--known-failures", folder.Write(name, text + "?\n")});
    const auto last = std::count(text.begin(), text.end(), '\n') + 1;
    EXPECT_THAT(RunPlumbline(words).errors,
                HasSubstr(Format("{}, line {}:", name, last)));
  }
}

TEST(Released, Snapshots) {
  for (const std::string& stored : {kV1, kV2}) {
    const Outcome run = RunPlumbline(
        {"stacks", "--snapshot", stored + "/stacks.snapshot", "--json"});
    ExpectToHold(ParseJson(run.output, run.errors).json(),
                 LoadJson(stored + "/stacks.json").json());
  }
}

TEST(Released, SampledProgram) {
  const auto judge = [](const std::string& samples) {
    return RunPlumbline(
        {"probe", "--program", kV2 + "/program", "--profile", "-"}, samples);
  };
  const std::string samples = ReadFile(kV2 + "/program/samples.txt");
  const Outcome right = judge(samples);
  EXPECT_EQ(right.status, 0) << right.errors;
  EXPECT_THAT(right.output, HasSubstr("860 samples checked"));

  const Outcome wrong = judge(
      harness::MustRun(
          {{"sed", "s/fn_tototezu:[0-9]*;//", kV2 + "/program/samples.txt"}},
          60)
          .output);
  EXPECT_EQ(wrong.status, 1) << wrong.errors;
  EXPECT_THAT(wrong.output, HasSubstr("missing_frame.throw"));
}

TEST(Released, Campaigns) {
  for (const auto& [stored, finding] :
       {std::pair{kV1, "got -30, wanted 226"},
        std::pair{kV2, "depends on the order of the samples"}}) {
    const harness::ScratchFolder folder;
    harness::MustRun({{"cp", "-r", stored + "/campaign", folder.path()}}, 60);
    const Outcome run = RunPlumbline({"repro", folder.path() + "/campaign"});
    EXPECT_EQ(run.status, 1) << run.errors;
    EXPECT_THAT(run.output, HasSubstr(finding));
  }
}

}  // namespace
}  // namespace plumbline::cli
