// Files that release 0.1.0 wrote still open, and mean what they meant.
#include <gmock/gmock.h>

#include "cli/run_plumbline.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/linetable/recorded.h"

namespace plumbline::cli {
namespace {

using testing::HasSubstr;

const std::string kStored = PLUMBLINE_SOURCE_DIR "/ci/released/v1";

// Later releases may add keys.
void ExpectToHold(const Json& now, const Json& then) {
  const Json leaves = then.flatten();
  for (const auto& leaf : leaves.items()) {
    const Json& value = now.at(Json::json_pointer(leaf.key()));
    EXPECT_TRUE(value == leaf.value() ||
                (leaf.value().is_null() && value.empty()))
        << leaf.key();
  }
}

TEST(Released, FuzzInputsAndRegressions) {
  const std::vector<std::string> files =
      ListFiles(kStored + "/targets", ".json");
  EXPECT_EQ(files.size(), 19U);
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
  const auto vectors = targets::linetable::LoadVectors(kStored, 312);
  ASSERT_FALSE(vectors.empty());
  for (const auto& recorded : vectors) EXPECT_FALSE(CheckRecorded(recorded));
}

TEST(Released, KnownFailures) {
  const Outcome run =
      RunPlumbline({"conform", "--versions", "2.7,3.12", "--timeout", "30",
                    "--known-failures", kStored + "/known-failures.txt", "--",
                    kPlumbline, "adapter", "--planted", "signed_line_delta",
                    "--planted", "unsigned_offset"});
  EXPECT_EQ(run.status, 0) << run.output;
}

TEST(Released, Snapshot) {
  const Outcome run = RunPlumbline(
      {"stacks", "--snapshot", kStored + "/stacks.snapshot", "--json"});
  ExpectToHold(ParseJson(run.output, run.errors).json(),
               LoadJson(kStored + "/stacks.json").json());
}

TEST(Released, Campaign) {
  const harness::ScratchFolder folder;
  harness::MustRun({{"cp", "-r", kStored + "/campaign", folder.path()}}, 60);
  const Outcome run = RunPlumbline({"repro", folder.path() + "/campaign"});
  EXPECT_EQ(run.status, 1) << run.errors;
  EXPECT_THAT(run.output, HasSubstr("got -30, wanted 226"));
}

}  // namespace
}  // namespace plumbline::cli
