// `probe` on recorded profiles, and on damaged copies of them.
#include <gmock/gmock.h>

#include <filesystem>

#include "cli/tests/run_plumbline.h"
#include "harness/formats/profile_files.h"
#include "harness/probe/sampled/judge.h"
#include "harness/probe/sampled/program.h"
#include "harness/process/scratch.h"
#include "support/files.h"
#include "support/format.h"
#include "support/json.h"

namespace plumbline::cli {
namespace {

namespace sampled = harness::sampled;
using Parts = std::vector<std::string>;

std::string Recorded(const std::string& name) {
  return PLUMBLINE_SOURCE_DIR "/corpus/probe/sampled/" + name;
}

// The exit status, and the groups that fail.
std::string VerdictOn(const std::string& folder, const std::string& profile) {
  const sampled::Program program = sampled::LoadProgram(folder);
  const harness::Report report =
      JudgeSamples(program, LoadSamples(profile, program, folder));
  std::string text = std::to_string(report.Count().ExitStatus());
  for (const harness::FailureGroup& group : report.groups)
    text += group.warning ? "" : " " + group.id;
  return text;
}

TEST(Sampled, RealProfilesGetTheirConfirmedVerdicts) {
  const std::pair<const char*, const char*> cases[] = {
      {"c/perf.dwarf.gz", "0"},
      {"c/perf.gz", "1 wrong_line.any_call"},
      {"c/heaptrack.gz", "1 wrong_order.inlined wrong_order.inlined_leaf"},
      {"go/go.gz", "0"},
      {"java/jfr.gz", "0"},
      {"java/jfr.cpu-time.gz", "0"},
      {"java/async-profiler.otlp.gz", "0"},
      {"javascript/bun.gz", "1 outside_loops.any_call"},
      {"python/austin.mojo.gz", "1 wrong_line.several_lines"},
      {"ruby/stackprof.gz", "0"},
      {"javascript/node.no-inlining.gz", "0"},
      {"javascript/node.gz", "1 wrong_line.inlined"},
      {"python/traceback.gz", "0"},
      {"python/py-spy.nonblocking.gz", "0"},
      {"python/pyinstrument.gz", "0"},
      {"python/pyinstrument.lost.gz", "2"},
      {"python/memray.gz", "1 missing_frame.throw"},
      {"ruby/backtrace.gz", "0"},
      {"ruby/rbspy.gz", "1 wrong_line.any_call"}};
  for (const auto& [name, verdict] : cases)
    EXPECT_EQ(VerdictOn(DirectoryName(Recorded(name)), Recorded(name)), verdict)
        << name;
}

TEST(Sampled, SamplysFramesAreAddressesInItsLibraries) {
  double in_main = 0;
  harness::ReadSamplesOf(
      Recorded("c/samply.gz"),
      [&](const harness::PrintedSample& sample) {
        in_main += sample.frames.size() > 4 && sample.frames[1].name == "main"
                       ? sample.weight
                       : 0;
      },
      [](const pprof::Profile& profile, const pprof::Location& at, bool) {
        // By nm, it starts at 0x1070.
        const bool is_main =
            profile.strings[profile.mappings[*at.mapping].file] ==
                "/src/program" &&
            at.address - 0x1070 < 0x80;
        return std::vector<harness::SourceFrame>{{is_main ? "main" : ""}};
      },
      {});
  EXPECT_EQ(in_main, 156);
}

class Damaged : public testing::Test {
 protected:
  // `change` gets every `period`th sample of a right profile, as "NAME:LINE"
  // from the root.
  std::string Profile(void (*change)(Parts&), size_t period) {
    std::string text;
    EXPECT_FALSE(
        harness::ReadPlainProfile(Recorded("python/traceback.gz"), {}, text));
    std::string changed;
    size_t number = 0;
    for (const std::string_view line : Split(text, "\n")) {
      Parts parts;
      for (const std::string_view part : Split(line, "; ")) {
        if (part.starts_with("fn_")) parts.emplace_back(part);
      }
      if (parts.size() < 5) continue;
      if (++number % period == 0) change(parts);
      changed += Join(parts, ";") + " 1\n";
    }
    return scratch_.Write("profile", changed);
  }

  std::string Verdict(void (*change)(Parts&), size_t period = 1) {
    return VerdictOn(Recorded("python"), Profile(change, period));
  }

  harness::ScratchFolder scratch_;
};

TEST_F(Damaged, EachEditIsNamed) {
  EXPECT_EQ(Verdict([](Parts& parts) { parts[1] += "0"; }, 20),
            "1 wrong_line.any_call");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.back() += "00"; }, 20),
            "1 wrong_line.any_call");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.erase(parts.begin() + 1); }, 20),
            "1 missing_frame.any_call");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.erase(parts.begin()); }),
            "1 missing_frame.any_call");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.push_back(parts.back()); }, 20),
            "1 extra_frame.any_call");
  EXPECT_EQ(Verdict([](Parts& parts) { std::swap(parts[0], parts[1]); }, 20),
            "1 wrong_order.any_call");
  EXPECT_EQ(
      Verdict([](Parts& parts) { std::reverse(parts.begin(), parts.end()); }),
      "1 wrong_order.any_call");
  EXPECT_EQ(Verdict([](Parts& parts) {
              if (Contains(parts[3], "_down")) parts.erase(parts.begin() + 3);
            }),
            "1 missing_frame.recursion");
}

bool InRecursion(const Parts& parts) { return Contains(parts[3], "_down"); }

// Writes each "NAME:LINE" in that form.
void Reword(Parts& parts, const char* form) {
  for (std::string& part : parts) {
    const std::vector<std::string_view> words = Split(part, ":");
    part = Format(fmt::runtime(form), words[0], words[1]);
  }
}

TEST_F(Damaged, WhatIsMissingFails) {
  const std::tuple<void (*)(Parts&), size_t, const char*> cases[] = {
      {[](Parts& parts) { parts.pop_back(); }, 1, "1 outside_loops.any_call"},
      {[](Parts& parts) {
         if (InRecursion(parts)) parts.pop_back();
       },
       1, "1 outside_loops.recursion"},
      {[](Parts& parts) {
         if (InRecursion(parts)) parts = {"idle"};
       },
       1, "1 missing_samples.recursion"},
      {[](Parts& parts) { parts.erase(parts.end() - 2); }, 10,
       "1 missing_frame.any_call"},
      {[](Parts& parts) { Reword(parts, "{0}"); }, 2, "1 wrong_line.any_call"},
      {[](Parts& parts) { Reword(parts, "{} (other.py:{})"); }, 1,
       "1 wrong_name.any_call"},
      {[](Parts& parts) { Reword(parts, "{} (main.py:{})"); }, 2,
       "1 wrong_name.any_call"},
      {[](Parts& parts) { parts.insert(parts.begin(), "main:345"); }, 2,
       "1 missing_frame.any_call"},
      {[](Parts& parts) { parts.push_back("main:345"); }, 1,
       "1 extra_frame.any_call"},
      {[](Parts& parts) {
         parts.insert(parts.end() - 1, "invented:20");
         Reword(parts, "main.py:{}:{}");
       },
       1, "1 extra_frame.any_call"}};
  for (const auto& [change, period, verdict] : cases)
    EXPECT_EQ(Verdict(change, period), verdict);
}

TEST_F(Damaged, FaultsAddUpUnderOneTolerance) {
  const auto probe = [](const std::string& profile, const char* tolerance) {
    return RunPlumbline({"probe", "--program", Recorded("python"), "--profile",
                         profile, "--tolerance", tolerance});
  };
  // Each kind is in a sixtieth of the samples.
  const std::string mixed = Profile(
      [](Parts& parts) {
        static int turn = 0;
        if (++turn % 2 == 0)
          parts[1] += "0";
        else
          parts.erase(parts.begin() + 1);
      },
      30);
  EXPECT_EQ(probe(mixed, "2%").status, 1);
  EXPECT_THAT(
      probe(mixed, "0.04").output,
      testing::ContainsRegex("PASS.*; tolerance 4%; not judged: files, main"));
  EXPECT_THAT(probe(mixed, "4").errors, testing::HasSubstr("expected a share"));
  EXPECT_EQ(
      probe(Profile(
                [](Parts& parts) { parts[1] += InRecursion(parts) ? "0" : ""; },
                1),
            "40%")
          .status,
      1);
  EXPECT_EQ(
      probe(Profile([](Parts& parts) { parts[1] += "0"; }, 200), "0").status,
      2);
}

TEST_F(Damaged, TimesAndThreadsCount) {
  // In Austin's form: the program's thread, with `more` in the middle.
  const auto verdict = [&](const char* more) {
    const std::string right = ReplaceAll(
        ReadFile(Profile(
            [](Parts& parts) { parts.insert(parts.begin(), "T1"); }, 1)),
        " 1\n", " 1000\n");
    return VerdictOn(Recorded("python"),
                     scratch_.Write("austin", "# austin: 3\nT1;start 200000\n" +
                                                  right + more + right));
  };
  EXPECT_EQ(verdict("T1;[unknown] 1000\n"), "0");
  EXPECT_EQ(verdict("T1;[unknown] 200000\n"), "1 lost_stack.any_call");
  EXPECT_EQ(verdict("T1;f (main.py:1) 200000\n"), "0");
  EXPECT_EQ(verdict("T2;[unknown] 9000000\n"), "0");
  EXPECT_EQ(verdict("[unknown] 9000000\n"), "2");
}

TEST_F(Damaged, ConventionsAndRareFaultsPass) {
  EXPECT_EQ(Verdict([](Parts& parts) { parts[1] += "0"; }, 100), "0");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.resize(3); }, 15), "0");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.assign(1100, "visit"); }, 100),
            "0");
  static const char* form = nullptr;
  for (const char* each :
       {"{0}", "{0} (/06:05 a/main.py)", "{} (a (b)/main.py:{}) [/bin/python]",
        "main.py:{1} - {0}", "JS:*{} /a/main.py:{}:7", "a::{}(int):{}_[j]",
        "{0}+0x19 (/lib/libc.so.6)"}) {
    form = each;
    EXPECT_EQ(Verdict([](Parts& parts) { Reword(parts, form); }), "0") << each;
  }
  EXPECT_EQ(Verdict([](Parts& parts) {
              parts.erase(parts.begin(), parts.end() - 4);
            }),
            "0");
  EXPECT_EQ(Verdict([](Parts& parts) {
              parts.insert(parts.begin() + 2, "[unknown]");
            }),
            "0");
}

TEST_F(Damaged, AKnownFailurePinsItsShare) {
  const std::string known = scratch_.path() + "/known";
  const auto probe = [&](const char* option, const std::string& profile) {
    return RunPlumbline({"probe", "--program", Recorded("python"), "--profile",
                         profile, option, known});
  };
  const auto gate = [&](void (*change)(Parts&), size_t period) {
    return probe("--known-failures", Profile(change, period));
  };
  const auto wrong_line = [](Parts& parts) { parts[1] += "0"; };
  probe("--write-known-failures", Profile(wrong_line, 10));
  EXPECT_EQ(gate(wrong_line, 9).status, 0);
  const Outcome grown = gate(wrong_line, 3);
  EXPECT_EQ(grown.status, 1);
  EXPECT_THAT(grown.output, testing::HasSubstr("more than are known"));
  EXPECT_THAT(gate([](Parts&) {}, 1).output,
              testing::HasSubstr("UNEXPECTED PASS"));

  const auto lose_level = [](Parts& parts) {
    if (Contains(parts[3], "_down")) parts.erase(parts.begin() + 3);
  };
  probe("--write-known-failures", Profile(lose_level, 1));
  // To drop the samples that were wrong is no cure.
  EXPECT_THAT(gate(
                  [](Parts& parts) {
                    if (InRecursion(parts)) parts = {"idle"};
                  },
                  1)
                  .output,
              testing::HasSubstr("FAILED missing_samples.recursion"));
}

TEST_F(Damaged, WhatCannotBeJudgedIsNoPass) {
  EXPECT_EQ(Verdict([](Parts& parts) { parts = {parts.back()}; }), "2");
  EXPECT_THAT(RunPlumbline({"probe", "--program", Recorded("python"),
                            "--profile", "-", "--mode=a"})
                  .errors,
              testing::HasSubstr("--mode has no effect"));
  const std::string folder = scratch_.path() + "/program";
  ASSERT_EQ(StatusOf({"probe", "--language", "python", "--seed", "9",
                      "--write-program", folder}),
            0);
  std::string right;
  ASSERT_FALSE(
      harness::ReadPlainProfile(Recorded("python/traceback.gz"), {}, right));
  const std::pair<std::string, const char*> cases[] = {
      {right, "a program with another seed"},
      {"", "it is empty"},
      {"a;b 1\nwords\n", "line 2: 'words' does not end in a count"},
      {"<module> (main.py:1);a 1\n<module> (main.py:1);b" +
           std::string(9, '\0'),
       "line 2 has a NUL byte"},
      {std::string("\177ELF\2\1\1\0", 8), "an ELF binary"},
      {"{}", "JSON of no kind that is known; give pprof"},
      {R"({"head": {}})", "the old form of .cpuprofile"},
      {R"({"meta": {}, "threads": []})", "the Firefox Profiler's"},
      {R"({"frames": {}, "missed_samples": 0})", "raw: true"},
      {std::string("\xfb)\3\0\0\0", 6), "its format is not known; give pprof"},
      {"   a 42 1.5: 55d0c0 f+0x41 (/a)\n", "no callers"},
      {"PERFILE2", "`perf script -F"},
      {"MOJ\4\77", "mojo2austin"},
      {std::string("\22\2\52\0", 4), "OTLP from before"},
      {sampled::LoadProgram(folder).functions[0].name + " (main.py, line 3) 1",
       "seems to have a line"},
      {R"({"nodes": [{"id": 1, "children": [1], "callFrame": {"functionName": ""}}]})",
       "the limit of 100000"}};
  for (const auto& [profile, phrase] : cases) {
    const Outcome run =
        RunPlumbline({"probe", "--program", folder, "--profile", "-"}, profile);
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.output + run.errors, testing::HasSubstr(phrase));
  }
  EXPECT_THAT(RunPlumbline({"probe", "--program", folder, "--profile", "-",
                            "--max-records", "1"},
                           "a;b;c 1\na;b 1\n")
                  .errors,
              testing::HasSubstr("limit of 4 frames in all"));
  WriteFileAtomically(folder + "/main.py", "mine");
  EXPECT_THAT(
      RunPlumbline({"probe", "--language", "python", "--write-program", folder})
          .errors,
      testing::HasSubstr("was changed"));
  EXPECT_EQ(ReadFile(folder + "/main.py"), "mine");
}

TEST_F(Damaged, AllocationsMustBeDeclared) {
  // The line before each leaf's loop allocates.
  const std::string profile = Profile(
      [](Parts& parts) {
        static const sampled::Program program =
            sampled::LoadProgram(Recorded("python"));
        for (const sampled::Function& each : program.functions) {
          if (each.routes.empty() && parts.back().starts_with(each.name))
            parts.back() = Format("{}:{}", each.name, each.starts[0] + 1);
        }
      },
      1);
  Parts words = {"probe", "--program", Recorded("python"), "--profile",
                 profile};
  EXPECT_EQ(StatusOf(words), 2);
  words.emplace_back("--allocations");
  EXPECT_EQ(StatusOf(words), 0);
}

TEST(Sampled, ProgramsThatDifferShareNoName) {
  const std::string text = sampled::Generate("python", 1, {}).text;
  for (const sampled::Program& other :
       {sampled::Generate("java", 1, {}),
        sampled::Generate("python", 1, {"plain"}),
        sampled::Generate("python", 1, {}, sampled::Size::kNarrow)}) {
    for (const sampled::Function& function : other.functions)
      EXPECT_FALSE(Contains(text, function.name)) << other.language;
  }
}

TEST(Sampled, BareAddressesOfAnotherBuildAreNotJudged) {
  const harness::ScratchFolder folder;
  const sampled::Program program = sampled::Generate("c", 1, {"plain"});
  SaveProgram(program, folder.path());
  harness::MustRun({program.build, {}, folder.path()}, 60);
  const std::string symbols =
      harness::MustRun({{"nm", "program"}, {}, folder.path()}, 60).output;
  // Here they fall where functions start.
  pprof::Profile profile = {.strings = {"", "samples", "count"},
                            .sample_types = {{1, 2}},
                            .mappings = {{}}};
  profile.samples = {{.locations = {0, 1}, .values = {100}}};
  for (const sampled::Function& function :
       {program.functions.front(), program.functions.back()}) {
    const size_t start = symbols.rfind('\n', symbols.find(function.name)) + 1;
    profile.locations.push_back(
        {0, 1 + ParseNumber<uint64_t>(symbols.substr(start, 16), 16).value()});
  }
  std::string file;
  ASSERT_FALSE(pprof::Write(profile, file));
  const Outcome run = RunPlumbline(
      {"probe", "--program", folder.path(), "--profile", "-"}, file);
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.errors, testing::HasSubstr("of another build"));
}

TEST(Sampled, EveryRouteEndsOnALineThatNamesItsCallee) {
  for (const std::string& language : sampled::Languages()) {
    for (const sampled::Size size :
         {sampled::Size::kWhole, sampled::Size::kSmallest}) {
      const sampled::Program program = sampled::Generate(language, 5, {}, size);
      const std::vector<std::string_view> lines = SplitLines(program.text);
      for (const sampled::Function& function : program.functions) {
        for (const sampled::Route& route : function.routes) {
          if (route.callee < 0) continue;
          // A call through a pointer takes it on the line before.
          const int line = route.lines.back();
          EXPECT_THAT(Format("{}{}", lines.at(line - 2), lines.at(line - 1)),
                      testing::HasSubstr(program.functions[route.callee].name))
              << language;
        }
      }
    }
  }
}

// The profiler puts each frame on its function's last line, with no need to run
// the program. Where its seed is not among `seeds`, it sees none of it.
Outcome ProbeFake(const std::string& name, const char* seeds, Parts options) {
  const harness::ScratchFolder folder;
  const std::string fake = folder.Write(name, Format(R"(#!/usr/bin/python3
import json, os
if os.path.exists("program.json"):
    program = json.load(open("program.json"))
    functions = program["functions"]
    at, stack = program["seed"] in [{}] and functions[-1], []
    while at:
        stack.append(f"{{at['name']}}:{{at['ends'][-1]}}")
        at = at["routes"] and functions[at["routes"][0]["callee"]]
    print(";".join(stack) or "idle", 100, file=open("profile", "w"))
)",
                                                     seeds));
  std::filesystem::permissions(fake, std::filesystem::perms::owner_all);
  std::filesystem::create_symlink(fake, folder.path() + "/ruby");
  options.insert(options.begin(), {"probe", fake, "--only", "plain"});
  return RunPlumbline(options);
}

TEST(Sampled, AFaultThatCannotBeSoughtAgainIsNoPass) {
  const Outcome run = ProbeFake("rbspy", "1", {});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.output, testing::HasSubstr("could not be judged"));
}

TEST(Sampled, AnInexactModeIsNotExcusedEverySample) {
  const Outcome run = ProbeFake("py-spy", "1, 2", {"--mode", "nonblocking"});
  EXPECT_EQ(run.status, 1) << run.errors;
  EXPECT_THAT(run.output, testing::HasSubstr("FAILED wrong_line"));
}

TEST(Sampled, ADriverShrinksAFaultAndRunsItAgain) {
  const Outcome run = ProbeFake("rbspy", "1, 2", {"--json"});
  const JsonView group =
      ParseJson(run.output, run.errors)["groups"].Items().at(0);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(group["summary"].String(),
              testing::EndsWith("it is the function's last line"));
  EXPECT_LT(SplitLines(group["example"]["main.rb"].String()).size(), 25U);
  EXPECT_THAT(group["example"]["commands"].String(),
              testing::HasSubstr("rbspy record"));
}

}  // namespace
}  // namespace plumbline::cli
