// The files of ci/released/ still open, and mean what they meant.

#include <algorithm>

#include "cli/tests/run_plumbline.h"
#include "support/json_value.h"
#include "targets/engine/regression.h"
#include "targets/linetable/recorded.h"

namespace plumbline::cli {
namespace {

class Released : public InShell {
 protected:
  Released() {
    Must(R"(cp -r "$SOURCE"/ci/released/v1 "$SOURCE"/ci/released/v2 .)");
  }
};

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

TEST_F(Released, FuzzInputsAndRegressions) {
  Words files = ListFiles(Path("v1/targets"), ".json");
  Append(files, ListFiles(Path("v2/targets"), ".json"));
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

TEST_F(Released, Vectors) {
  const auto vectors = targets::linetable::LoadVectors(Path("v1"), 312);
  ASSERT_FALSE(vectors.empty());
  for (const auto& recorded : vectors) EXPECT_FALSE(CheckRecorded(recorded));
}

TEST_F(Released, KnownFailures) {
  const Outcome run = Plumbline(
      "conform --versions 2.7,3.12 --timeout 30 --known-failures "
      "v1/known-failures.txt -- plumbline adapter --planted signed_line_delta "
      "--planted unsigned_offset");
  // Its counts cannot say which answers they were of.
  EXPECT_SAYS(run, 2, "KNOWN signed_line_delta", "To write the file again: ");
}

// Each command reads its file as far as a bad line that is added at the end.
TEST_F(Released, LaterKnownFailuresParse) {
  const std::pair<std::string, const char*> runs[] = {
      {"conform", "conform $K --versions 3.12 -- plumbline adapter"},
      {"conform-inlining",
       "conform $K --subject inlining -- plumbline adapter"},
      {"fuzz", "fuzz $K inlining_structured --time 1 -j 1"},
      {"probe", "probe $K --python /usr/bin/python3 plumbline"},
      {"probe-sampled",
       "probe $K --program v2/program --profile v2/program/samples.txt"},
      {"audit", R"(audit $K "$GO"/go126_mutex.pb.gz)"}};
  for (const auto& [name, words] : runs) {
    if (name == "fuzz" && Shell("command -v inlining_structured").status != 0)
      continue;
    const std::string text = Contents("v2/known-failures/" + name + ".txt");
    Put("known", text + "?\n");
    EXPECT_THAT(
        Plumbline(ReplaceAll(words, "$K", "--known-failures known")).errors,
        HasSubstr(
            Format("known, line {}:", std::ranges::count(text, '\n') + 1)));
  }
}

TEST_F(Released, Snapshots) {
  for (const std::string stacks : {"v1/stacks", "v2/stacks"}) {
    const Outcome run =
        Plumbline("stacks --json --snapshot " + stacks + ".snapshot");
    ExpectToHold(JsonOf(run).json(), LoadJson(Path(stacks + ".json")).json());
  }
}

TEST_F(Released, SampledProgram) {
  const std::string judged =
      " v2/program/samples.txt | plumbline probe --program v2/program "
      "--profile -";
  // It was a short run, and 3% of it is the launcher's start-up.
  EXPECT_SAYS(Shell("cat" + judged), 2, "3.2% have none of its functions");
  EXPECT_SAYS(Shell("grep fn_" + judged), 0, "860 samples checked");
  EXPECT_SAYS(Shell("sed 's/fn_tototezu:[0-9]*;//'" + judged), 1,
              "missing_frame.throw");
}

TEST_F(Released, Campaigns) {
  EXPECT_SAYS(Plumbline("repro v1/campaign"), 1, "got -30, wanted 226");
  EXPECT_SAYS(Plumbline("repro v2/campaign"), 1,
              "depends on the order of the samples");
}

}  // namespace
}  // namespace plumbline::cli
