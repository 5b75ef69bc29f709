// `probe --check time` and `heap`, on recorded profiles and ledgers.

#include "harness/probe/sampled/shares.h"
#include "cli/tests/run_plumbline.h"

namespace plumbline::cli {
namespace {

using Shares = InShell;

// The exit status, and the causes.
std::string SharesVerdict(const std::string& folder, const std::string& of) {
  const harness::Report report = harness::sampled::JudgeShares(
      harness::sampled::LoadProgram(folder), folder, folder + "/profile", {of});
  std::string text = std::to_string(report.Count().ExitStatus());
  for (const harness::FailureGroup& group : report.groups)
    text += " " + group.id;
  return text;
}

TEST_F(Shares, RealProfilesGetTheirConfirmedVerdicts) {
  const std::array<const char*, 3> cases[] = {
      {"perf", "cpu", "1 missing_time.short_threads"},
      {"node", "wall", "0"},
      {"node", "cpu", "1 extra_time.sleep"},
      // Python runs a handler of SIGPROF only between its instructions.
      {"sigprof", "cpu", "1 missing_time.long_call"},
      {"node-heap", "bytes", "0"},
      {"go-heap", "bytes", "0"}};
  const std::string recorded = PLUMBLINE_SOURCE_DIR "/corpus/probe/shares/";
  for (const auto& [name, of, verdict] : cases)
    EXPECT_EQ(SharesVerdict(recorded + name, of), verdict) << name;
}

TEST_F(Shares, APassTakesEnoughSamplesInTheRightParts) {
  const auto program = harness::sampled::GenerateParts(
      "c", "time", 1, {"loop", "thread", "copy"});
  SaveProgram(program, Path("."));
  const auto write = [&](const char* file, const char* form, auto... more) {
    Put(file,
        Format(fmt::runtime(form), program.functions[0].name,
               program.functions[1].name, program.functions[2].name, more...));
  };
  const char* const ledger =
      R"({{"version": 1, "{}": {{"cpu": 2, "wall": 2}}, "{}": {{"cpu": 1, "wall": 1}},
          "{}": {{"wall": 1, "cpu": {}}}}})";
  write("ledger.json", ledger, 1);
  const std::pair<const char*, const char*> cases[] = {
      {"{} 501\n{} 290\n{} 210", "0"},
      {"{} 50001\n{} 29000\n{} 21000", "0"},
      {"{} 50\n{} 35\n{} 16", "2"},
      {"{} 500000\n{} 350000\n{} 160000", "2"},    // The same, in microseconds.
      {"{} 2000003\n{} 1400001\n{} 640000", "2"},  // With jitter.
      {"{} 6", "2"},
      {"{} 501\n{} 250\n{} 250\n[unknown] 9000", "2"},
      {"{} 501\n{} 250\n{} 250\nthread (2);wait 9000", "0"},
      {"{} 501\n{} 250", "1 missing_time.copy"},
      {"{} 501\n{} 750\n{} 250", "1 extra_time.thread"}};
  for (const auto& [profile, verdict] : cases) {
    write("profile", profile);
    EXPECT_EQ(SharesVerdict(Path("."), "cpu"), verdict) << profile;
  }
  const std::string probe = "probe --program . --profile profile --clock cpu ";
  const auto gate = [&](const char* option, const char* profile) {
    write("profile", profile);
    return Plumbline(probe + option + " known --html -");
  };
  EXPECT_THAT(
      gate("--write-known-failures", "{} 5001\n{} 2500\n{} 1000").output,
      HasSubstr("11.8% measured"));
  EXPECT_EQ(gate("--known-failures", "{} 5001\n{} 2500\n{} 1000").status, 0);
  EXPECT_EQ(gate("--known-failures", "{} 5001\n{} 2500").status, 1);
  EXPECT_THAT(gate("--known-failures", "{} 5001\n{} 2500\n{} 2500").errors,
              HasSubstr("UNEXPECTED PASS"));
  // Each of two loses under 5 points, so the third gains 8.
  EXPECT_THAT(
      gate("--write-known-failures", "{} 5801\n{} 2100\n{} 2100").output,
      HasSubstr("these have too little: thread, copy"));
  EXPECT_THAT(Plumbline(probe + "--rate 1000").output,
              HasSubstr("over twice what the ledger has"));
  write("ledger.json", ledger, -1);
  EXPECT_THAT(gate("--known-failures", "{} 1").errors,
              HasSubstr(".cpu: expected a number from 0"));
}

TEST_F(Shares, AllCountsWhatIsNotInstalled) {
  const Outcome run = RunPlumbline({"probe", "--all", "--check", "heap"}, "",
                                   {"PATH=/nowhere"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.output, HasSubstr("0 passed, 0 failed, 4 skipped"));
  EXPECT_SAYS(Plumbline("probe samply"), 2, "a driver for --check unwind");
  EXPECT_SAYS(Plumbline("probe --all --check heap --language ruby"), 2,
              "no driver for that --language has that --check");
}

}  // namespace
}  // namespace plumbline::cli
