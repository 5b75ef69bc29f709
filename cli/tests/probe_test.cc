#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <map>

#include "cli/tests/run_plumbline.h"
#include "harness/probe/dump/compare.h"
#include "harness/probe/dump/profiler.h"

namespace plumbline::cli {
namespace {

using harness::dump::Frames;
using harness::dump::Place;

constexpr const char* kFake =
    PLUMBLINE_SOURCE_DIR "/cli/tests/fake_profiler.py";

std::string Differences(const Frames& truth,
                        const std::vector<Frames>& threads) {
  std::string text;
  using enum harness::Fault;
  const std::map<harness::Fault, char> letters = {{kWrongLine, 'L'},
                                                  {kWrongName, 'N'},
                                                  {kMissingFrame, 'M'},
                                                  {kExtraFrame, 'E'}};
  for (const auto& finding : harness::dump::Compare(truth, threads))
    text += letters.at(finding.fault) + std::to_string(finding.index);
  return text;
}

// Each file is a real profiler's output for scenarios/calls.py.
TEST(ProbeDrivers, ReadRecordedOutput) {
  const Frames truth = {{"<lambda>", "calls.py", 4},
                        {"greet", "calls.py", 4},
                        {"Body", "calls.py", 8},
                        {"<module>", "calls.py", 7}};
  const Words paths = ListFiles(PLUMBLINE_SOURCE_DIR "/corpus/probe/dumps");
  EXPECT_EQ(paths.size(), 7U);
  for (const std::string& path : paths) {
    // A stand-in with the profiler's name prints it, through the real driver.
    const harness::ScratchFolder folder;
    const std::string program =
        folder.Write(BaseName(path), "#!/bin/sh\ncat " + ShellQuote(path));
    std::filesystem::permissions(program, std::filesystem::perms::owner_all);
    Words words = {program};
    if (!HasDriver(harness::Driver::kDumps, program))
      words.emplace_back("{pid}");
    const harness::dump::Dump dump =
        harness::dump::Profiler(words, false, 60).Run({program}, getpid());
    EXPECT_EQ(Differences(truth, dump.threads), "") << path << dump.message;
  }
}

TEST(ProbeCompare, TellsKindsOfFaultApart) {
  const Place a = {"a", "x.py", 1};
  const Place b = {"b", "x.py", 2};
  const Place b3 = {"b", "x.py", 3};
  const Place c = {"c", "x.py", 4};
  EXPECT_EQ(Differences({a, b, c}, {{c}, {a, b3, c}}), "L1");
  EXPECT_EQ(Differences({a, b, c}, {{a, c}}), "M1");
  EXPECT_EQ(Differences({a, c}, {{a, b, c}}), "E1");
  EXPECT_EQ(Differences({a, b, c}, {{a, {"ab", "x.py", 2}, c}}), "N1");
  EXPECT_EQ(Differences({a, b, c}, {{a, {"b", "xx.py", 2}, c}}), "N1");
  EXPECT_EQ(Differences({b3, b, b}, {{b, b}}), "M0");
  EXPECT_EQ(Differences({a, b}, {{c}}), "M0M1");
}

TEST(ProbeCompare, AcceptsConventions) {
  EXPECT_EQ(Differences({{"f", "/a/x.py", 1},
                         {"g", "x.py", std::nullopt},
                         {"", "", 3},
                         {"h", "\xed\xb3\xa9.py", 4}},
                        {{{"sleep", "<native>", 0},
                          {"park", "park.py", 99},
                          {"C.f", "x.py", 1},
                          {"g", "/a/x.py", 0},
                          {"?", "?", 3},
                          {"h", "?.py", 4}}}),
            "");
}

TEST(ProbeUsage, SaysWhatIsWrong) {
  const std::pair<Words, const char*> cases[] = {
      {{"probe", "vtune"}, "there is no driver for vtune"},
      {{"probe", "/nowhere/py-spy"}, "is not an executable file"},
      {{"probe", "--", "tool", "dump"}, "needs {pid}"},
      {{"probe", "cpython", "--native"}, "no native mode"},
      {{"probe", "cpython", "--only", "x"}, "choose from"}};
  for (const auto& [words, phrase] : cases) {
    const Outcome run = RunPlumbline(words);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.errors, HasSubstr(phrase));
  }
}

class Probe : public WithPython {
 protected:
  [[nodiscard]] Words Fake(const std::string& fault, Words words = {}) const {
    words.insert(words.begin(), "probe");
    words.insert(words.end(), {"--json", "--python", python_.path, "--only",
                               "calls", "--only", "line_gap", "--", "{python}",
                               kFake, fault, kPlumbline, "{pid}"});
    return words;
  }

  // The exit status, the verdict and the groups' ids.
  std::string Summary(const Words& words) {
    const Outcome run = RunPlumbline(words, "", {"PID_FILE=" + pid_file_});
    report_ = JsonOf(run);
    const JsonView& view = *report_;
    std::string text = std::to_string(run.status) + " " +
                       view["versions"].Items().at(0)["verdict"].String();
    for (const JsonView& group : view["groups"].Items()) {
      text += " " + group["id"].String();
    }
    return text;
  }

  void ExpectAllEnded() const {
    const std::string pids = ReadFile(pid_file_);
    ASSERT_FALSE(pids.empty());
    for (const std::string_view pid : Split(pids, " \n")) {
      EXPECT_FALSE(Exists("/proc/" + std::string(pid) + "/exe")) << pid;
    }
  }

  std::string pid_file_ = Put("pids", "");
  std::optional<JsonView> report_;
};

TEST_F(Probe, PassesOurOwnCommand) {
  EXPECT_EQ(Summary({"probe", "plumbline", "--json", "--python", python_.path}),
            "0 pass");
}

TEST_F(Probe, GivesEachFaultItsOwnVerdict) {
  EXPECT_EQ(Summary(Fake("none")), "0 pass");
  EXPECT_EQ(Summary(Fake("missing_frame")), "1 fail missing_frame.calls");
  EXPECT_EQ(Summary(Fake("extra_frame")), "1 fail extra_frame.calls");
  EXPECT_EQ(Summary(Fake("wrong_name")), "1 fail wrong_name.calls");
  EXPECT_EQ(Summary(Fake("ghost")), "1 fail extra_thread.any_program");
  EXPECT_EQ(Summary(Fake("crash")), "1 fail crashed.calls");
  EXPECT_EQ(Summary(Fake("two_threads")), "1 fail crashed.calls");
  EXPECT_EQ(Summary(Fake("blames_permission")), "1 fail crashed.calls");
  EXPECT_EQ(Summary(Fake("nonsense")), "1 fail bad_output.calls");
  EXPECT_EQ(Summary(Fake("unsupported")), "1 unsupported");
}

TEST_F(Probe, JudgesTheOrderOfNativeFrames) {
  const auto native = [&](const char* fault) {
    return Summary({"probe", "--json", "--native", "--only=interleaved",
                    "--python=/usr/bin/python3", "--", "{python}", kFake, fault,
                    kPlumbline, "{pid}"});
  };
  EXPECT_EQ(native("native_right"), "0 pass");
  EXPECT_EQ(native("native_last"), "1 fail wrong_order.interleaved");
  EXPECT_EQ(native("native_lost"), "1 fail missing_frame.interleaved");
}

TEST_F(Probe, AccusesOnlyWhatAReproducerShows) {
  EXPECT_EQ(Summary(Fake("in_scenario_only")),
            "0 pass unconfirmed.wrong_line.calls");
  EXPECT_EQ(Summary(Fake("no_permission")), "2 not run");
  EXPECT_EQ(Summary(Fake("silent")), "2 not run");
}

TEST_F(Probe, AProfilerThatCannotStartOrFloodsHasNoVerdict) {
  const std::pair<Words, const char*> cases[] = {
      {{"env", "/nowhere/profiler", "{pid}"}, "status 127"},
      {{"/dev/null {pid}"}, "status 126"},
      {{"{python}", "-m", "no_such_profiler", "{pid}"}, "No module named"},
      {{"{python}", "--bogus", "{pid}"}, "usage:"},
      {{"yes", "{pid}"}, "more than the limit"}};
  for (auto [words, phrase] : cases) {
    words.insert(words.begin(),
                 {"probe", "--json", "--python", python_.path, "--"});
    EXPECT_EQ(Summary(words), "2 not run") << phrase;
    EXPECT_TRUE(Contains((*report_)["notes"].Items().at(0).String(), phrase));
  }
}

TEST_F(Probe, KnownFailuresNeedTheirProgramsToRun) {
  const Words known = {"--known-failures",
                       Put("known", python_.Name() + " crashed.any_program\n")};
  EXPECT_EQ(Summary(Fake("always_crash", known)),
            "2 known failures crashed.any_program");
  EXPECT_EQ(Summary(Fake("none", known)), "0 pass");  // It has --only.
}

TEST_F(Probe, SkipsAPythonThatIsTooOld) {
  for (const harness::Python& python : harness::FindPythons()) {
    if (python.version >= 311) continue;
    EXPECT_EQ(Summary({"probe", "plumbline", "--json", "--python", python.path,
                       "--only", "except_star"}),
              "2 skipped");
    return;
  }
  GTEST_SKIP() << "no interpreter before 3.11";
}

TEST_F(Probe, PrintsCommandsThatShowTheFault) {
  ASSERT_EQ(Summary(Fake("wrong_line")), "1 fail wrong_line.line_gap");
  const JsonView example = (*report_)["groups"].Items().at(0)["example"];
  EXPECT_EQ(example["python"].String(), "f0 (made.py:130)");
  EXPECT_EQ(example["profiler"].String(), "Outer.f0 (/opt/made.py:-126)");
  // As printed, but it waits for the program rather than for the clock.
  std::string commands = example["commands"].String();
  commands.replace(commands.find("& sleep 1"), 9,
                   "> truth & until [ -s truth ]; do sleep 0.1; done");
  Put("repro.py", example["repro.py"].String());
  const harness::Completed run =
      harness::Run({{"sh", "-c", commands}, {}, Path("")}, 120);
  EXPECT_THAT(Contents("truth"), HasSubstr("\"made.py\", 130]"));
  if (Contains(run.errors, "no permission"))
    GTEST_SKIP() << "by hand, this takes the right to trace a sibling";
  EXPECT_THAT(run.output, HasSubstr("made.py:-126")) << run.errors;
}

TEST_F(Probe, OurWalkerIsRightAtEveryInstruction) {
  EXPECT_SAYS(RunPlumbline({"check", "--only=steps", "--python", python_.path}),
              0, "PASS: 1 passed");
}

TEST_F(Probe, StepsTellARefusalFromACrashAndFromAnEmptyStack) {
  const auto probe = [&](const std::string& command) {
    return RunPlumbline({"probe", "--check=steps", "--python", python_.path,
                         "--", command + " # {pid}"});
  };
  EXPECT_SAYS(probe("exit 1"), 2, "; 0 dumps checked, 0 failed");
  const std::string command = Format(
      R"(echo >>{0}; case $(wc -l <{0}) in 1) kill -SEGV $$;; *) echo '{{"threads": [{{"frames": []}}]}}';; esac)",
      pid_file_);
  EXPECT_SAYS(probe(command), 1, "FAILED crashed.stepped",
              "FAILED missing_frame.stepped", "/oracles/frames/steps.py",
              "esac # $PID");
}

TEST_F(Probe, AHungProfilerLeavesNoChild) {
  EXPECT_EQ(Summary(Fake("hang", {"--timeout", "2s"})),
            "1 fail hung.any_program");
  ExpectAllEnded();
}

TEST_F(Probe, CtrlCLeavesNoChild) {
  Words words = Fake("hang");
  words.insert(words.begin(), kPlumbline);
  harness::Subprocess probe({words, {"PID_FILE=" + pid_file_}});
  while (ReadFile(pid_file_).empty()) {
    ASSERT_FALSE(probe.Wait(Now() + 0.05)) << probe.TakeErrors();
  }
  probe.Signal(SIGINT);
  EXPECT_EQ(probe.Wait(Now() + 120).value().signal, SIGINT);
  ExpectAllEnded();
}

}  // namespace
}  // namespace plumbline::cli
