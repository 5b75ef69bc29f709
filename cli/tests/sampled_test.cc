// `probe` on recorded profiles, and on damaged copies of them.

#include <filesystem>

#include "cli/tests/run_plumbline.h"
#include "harness/formats/formats.h"
#include "harness/probe/sampled/judge.h"

namespace plumbline::cli {
namespace {

namespace sampled = harness::sampled;
using Sampled = InShell;
using Parts = Words;
using Edit = std::function<void(Parts&)>;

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

TEST_F(Sampled, RealProfilesGetTheirConfirmedVerdicts) {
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

TEST_F(Sampled, SamplysFramesAreAddressesInItsLibraries) {
  double in_main = 0;
  harness::ReadSamplesOf(
      Recorded("c/samply.gz"),
      [&](const harness::PrintedSample& sample) {
        in_main += sample.frames.size() > 4 && sample.frames[1].name == "main"
                       ? sample.weight
                       : 0;
      },
      [](pprof::Profile& profile) {
        for (pprof::Location& at : profile.locations) {
          // By nm, it starts at 0x1070.
          if (at.address - 0x1070 < 0x80 &&
              profile.strings[profile.mappings[*at.mapping].file] ==
                  "/src/program")
            harness::AddLine(profile, at, "main", "", 0);
        }
      },
      {});
  EXPECT_EQ(in_main, 156);
}

class Damaged : public InShell {
 protected:
  Damaged() {
    EXPECT_FALSE(
        harness::ReadPlainProfile(Recorded("python/traceback.gz"), {}, right_));
  }

  // `change` gets every `period`th sample of a right profile, as "NAME:LINE"
  // from the root.
  std::string Profile(const Edit& change, size_t period) {
    std::string changed;
    size_t number = 0;
    for (const std::string_view line : Split(right_, "\n")) {
      Parts parts;
      for (const std::string_view part : Split(line, "; ")) {
        if (part.starts_with("fn_")) parts.emplace_back(part);
      }
      if (parts.size() < 5) continue;
      if (++number % period == 0) change(parts);
      if (!parts.empty()) changed += Join(parts, ";") + " 1\n";
    }
    return Put("profile", changed);
  }

  std::string Verdict(const Edit& change, size_t period = 1) {
    return VerdictOn(Recorded("python"), Profile(change, period));
  }

  Outcome Probe(const Edit& change, size_t period,
                const std::string& options = "") {
    return Plumbline(Format("probe --program {} --profile {} {}",
                            ShellQuote(Recorded("python")),
                            Profile(change, period), options));
  }

  std::string right_;
};

const sampled::Function& FunctionAt(size_t index) {
  static const auto program = sampled::LoadProgram(Recorded("python"));
  return program.functions[index];
}

void Unchanged(Parts& /*parts*/) {}
void WrongLine(Parts& parts) { parts[1] += "0"; }
void DropSecond(Parts& parts) { parts.erase(parts.begin() + 1); }
void AddMain(Parts& parts) { parts.insert(parts.begin(), "main:345"); }
void DropLeaf(Parts& parts) { parts.pop_back(); }
bool InRecursion(const Parts& parts) { return Contains(parts[3], "_down"); }
void LoseLevel(Parts& parts) {
  if (InRecursion(parts)) parts.erase(parts.begin() + 3);
}
void LoseRecursion(Parts& parts) {
  if (InRecursion(parts)) parts.clear();
}
void LoseSecondCalls(Parts& parts) {
  for (const sampled::Function& each : {FunctionAt(2), FunctionAt(3)}) {
    if (IsAmong(Format("{}:{}", each.name, each.routes[1].lines[0]), parts))
      parts.clear();
  }
}

void LoseSecondCallsInRecursion(Parts& parts) {
  if (InRecursion(parts)) LoseSecondCalls(parts);
}

// It spares every `period`th sample.
Edit Mostly(void (*change)(Parts&), int period) {
  return [change, period, turn = 0](Parts& parts) mutable {
    if (++turn % period != 0) change(parts);
  };
}

// Writes each "NAME:LINE" in that form.
Edit Reword(const char* form) {
  return [form](Parts& parts) {
    for (std::string& part : parts) {
      const std::vector<std::string_view> words = Split(part, ":");
      part = Format(fmt::runtime(form), words[0], words[1]);
    }
  };
}

TEST_F(Damaged, EachEditIsNamed) {
  const std::tuple<Edit, size_t, std::string> cases[] = {
      {WrongLine, 20, "wrong_line.any_call"},
      {[](Parts& parts) { parts.back() += "00"; }, 20, "wrong_line.any_call"},
      {Reword("{0}"), 2, "wrong_line.any_call"},
      {Reword("{} (other.py:{})"), 1, "wrong_name.any_call"},
      {Reword("{} (main.py:{})"), 2, "wrong_name.any_call"},
      {[](Parts& parts) { std::swap(parts[0], parts[1]); }, 20,
       "wrong_order.any_call"},
      {[](Parts& parts) { std::ranges::reverse(parts); }, 1,
       "wrong_order.any_call"},
      {DropSecond, 20, "missing_frame.any_call"},
      {[](Parts& parts) { parts.erase(parts.begin()); }, 1,
       "missing_frame.any_call"},
      {[](Parts& parts) { parts.erase(parts.end() - 2); }, 10,
       "missing_frame.any_call"},
      {AddMain, 2, "missing_frame.any_call"},
      {LoseLevel, 1, "missing_frame.recursion"},
      {[](Parts& parts) { parts.push_back(parts.back()); }, 20,
       "extra_frame.any_call"},
      {[](Parts& parts) { parts.push_back("main:345"); }, 1,
       "extra_frame.any_call"},
      {[](Parts& parts) {
         parts.insert(parts.end() - 1, "invented:20");
         Reword("main.py:{}:{}")(parts);
       },
       1, "extra_frame.any_call"},
      {DropLeaf, 1, "outside_loops.any_call"},
      {[](Parts& parts) {
         if (InRecursion(parts)) parts.pop_back();
       },
       1, "outside_loops.recursion"},
      {LoseRecursion, 1, "missing_samples.recursion"},
      {Mostly(LoseRecursion, 3), 1, "missing_samples.recursion"},
      {LoseSecondCalls, 1, "missing_samples.any_call"},
      {Mostly(LoseSecondCalls, 5), 1, "missing_samples.any_call"},
      {LoseSecondCallsInRecursion, 1, "missing_samples.recursion"}};
  for (size_t row = 0; const auto& [change, period, cause] : cases) {
    SCOPED_TRACE(row++);
    EXPECT_EQ(Verdict(change, period), "1 " + cause);
  }
}

TEST_F(Damaged, ALossThatMayBeChanceIsNoPass) {
  const Edit thin = Mostly([](Parts& parts) { parts.clear(); }, 5);
  EXPECT_EQ(Verdict(thin), "0");
  const auto lose = [&](Parts& parts) {
    LoseSecondCallsInRecursion(parts);
    thin(parts);
  };
  EXPECT_SAYS(Probe(lose, 1), 2, "WARNING missing_samples");
}

TEST_F(Damaged, AStallInOneStackStarvesNoOther) {
  const std::string right = ReadFile(Profile(Unchanged, 1));
  const auto stalled = [&](int samples) {
    const std::string stack = right.substr(0, right.find(' '));
    return VerdictOn(
        Recorded("python"),
        Put("stalled", Format("{} {}\n{}", stack, samples, right)));
  };
  EXPECT_EQ(stalled(1000), "0");
  // A profiler that repeats one stack gives the same profile.
  EXPECT_EQ(stalled(20000), "2");
}

TEST_F(Damaged, FaultsAddUpUnderOneTolerance) {
  // Each kind is in a sixtieth of the samples.
  const auto mixed = [](Parts& parts) {
    static int turn = 0;
    if (++turn % 2 == 0) return WrongLine(parts);
    DropSecond(parts);
  };
  EXPECT_SAYS(Probe(mixed, 30), 1, "tolerance 2%");
  EXPECT_SAYS(Probe(mixed, 30, "--tolerance 0.04"), 0,
              "; tolerance 4%; not judged: files, main");
  EXPECT_SAYS(Probe(mixed, 30, "--tolerance 4"), 2, "expected a share");
  EXPECT_SAYS(Probe(LoseLevel, 1, "--tolerance 40%"), 1,
              "FAILED missing_frame.recursion");
  EXPECT_SAYS(Probe(WrongLine, 200, "--tolerance 0"), 2, "too few to fail");
}

TEST_F(Damaged, WhatIsNeitherRightNorWrongIsHeldToTheTolerance) {
  for (const Edit& change :
       std::vector<Edit>{DropLeaf, [](Parts& parts) { parts.resize(2); },
                         [](Parts& parts) { parts = {"[unknown]"}; }}) {
    EXPECT_SAYS(Probe(change, 100), 0, "0 warnings");
    EXPECT_SAYS(Probe(change, 31), 2, "outside the program's loops");
    EXPECT_SAYS(Probe(change, 31, "--tolerance 5%"), 0, "0 warnings");
  }
}

TEST_F(Damaged, TimesAndThreadsCount) {
  // In Austin's form: the program's thread, with `more` in the middle.
  const auto verdict = [&](const std::string& more, int times = 1) {
    const std::string right = ReplaceAll(
        ReadFile(Profile(
            [](Parts& parts) { parts.insert(parts.begin(), "T1"); }, 1)),
        " 1\n", " 1000\n");
    return VerdictOn(
        Recorded("python"),
        Put("austin", "# austin: 3\nT1;start 200000\n" + right +
                          Join(Parts(times, more), "\n") + "\n" + right));
  };
  EXPECT_EQ(verdict("T1;[unknown] 1000"), "0");
  EXPECT_EQ(verdict("T1;[unknown] 20000", 10), "1 lost_stack.any_call");
  EXPECT_EQ(verdict("T1;[unknown] 20000", 9), "2");
  EXPECT_EQ(verdict("T1;f (main.py:1) 20000", 10), "2");
  EXPECT_EQ(verdict("T2;[unknown] 9000000"), "0");
  EXPECT_EQ(verdict("[unknown] 200000"), "2");
  // A stall in the root, which is a true sample.
  const std::string root =
      sampled::LoadProgram(Recorded("python")).functions.back().name;
  EXPECT_EQ(verdict(Format("T1;{}:330 90000000", root)), "0");
}

TEST_F(Damaged, ConventionsAndRareFaultsPass) {
  EXPECT_EQ(Verdict(WrongLine, 100), "0");
  EXPECT_SAYS(Probe(AddMain, 200), 0, "0 warnings");
  EXPECT_EQ(Verdict([](Parts& parts) { parts.assign(1100, "visit"); }, 100),
            "0");
  for (const char* form :
       {"{0}", "{0} (/06:05 a/main.py)", "{} (a (b)/main.py:{}) [/bin/python]",
        "main.py:{1} - {0}", "JS:*{} /a/main.py:{}:7", "a::{}(int):{}_[j]",
        "{0}+0x19 (/lib/libc.so.6)"})
    EXPECT_EQ(Verdict(Reword(form)), "0") << form;
  const Edit harmless[] = {
      [](Parts& parts) { parts.erase(parts.begin(), parts.end() - 4); },
      [](Parts& parts) { parts.insert(parts.begin() + 2, "[unknown]"); }};
  for (const Edit& change : harmless) EXPECT_EQ(Verdict(change), "0");
}

TEST_F(Damaged, AKnownFailurePinsItsShare) {
  const std::string gate = "--known-failures known";
  Probe(WrongLine, 10, "--write-known-failures known");
  EXPECT_SAYS(Probe(WrongLine, 9, gate), 0, "KNOWN wrong_line");
  EXPECT_SAYS(Probe(WrongLine, 3, gate), 1, "more than are known");
  EXPECT_SAYS(Probe(Unchanged, 1, gate), 1, "UNEXPECTED PASS");
  Probe(LoseLevel, 1, "--write-known-failures known");
  // To drop the samples that were wrong is no cure.
  EXPECT_SAYS(Probe(LoseRecursion, 1, gate), 1,
              "FAILED missing_samples.recursion");
}

TEST_F(Damaged, WhatCannotBeJudgedIsNoPass) {
  EXPECT_EQ(Verdict([](Parts& parts) { parts = {parts.back()}; }), "2");
  EXPECT_SAYS(Probe(WrongLine, 1, "--mode=a"), 2, "--mode has no effect");
  Must("plumbline probe --language python --seed 9 --write-program program");
  const std::pair<std::string, const char*> cases[] = {
      {right_, "a program with another seed"},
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
      {sampled::LoadProgram(Path("program")).functions[0].name +
           " (main.py, line 3) 1",
       "seems to have a line"},
      {R"({"nodes": [{"id": 1, "children": [1], "callFrame": {"functionName": ""}}]})",
       "the limit of 100000"}};
  const std::string probe = "probe --program program --profile -";
  for (const auto& [profile, phrase] : cases)
    EXPECT_SAYS(Plumbline(probe, profile), 2, phrase);
  EXPECT_SAYS(Plumbline(probe + " --max-records 1", "a;b;c 1\na;b 1\n"), 2,
              "limit of 4 frames in all");
  Put("program/main.py", "mine");
  EXPECT_SAYS(Plumbline("probe --language python --write-program program"), 2,
              "was changed");
  EXPECT_EQ(Contents("program/main.py"), "mine");
}

TEST_F(Damaged, AllocationsMustBeDeclared) {
  // The line before each leaf's loop allocates.
  const auto allocate = [](Parts& parts) {
    for (const sampled::Function& leaf : {FunctionAt(0), FunctionAt(1)}) {
      if (parts.back().starts_with(leaf.name))
        parts.back() = Format("{}:{}", leaf.name, leaf.starts[0] + 1);
    }
  };
  EXPECT_SAYS(Probe(allocate, 1), 2, "add --allocations");
  EXPECT_SAYS(Probe(allocate, 1, "--allocations"), 0, "0 warnings");
  EXPECT_SAYS(Probe(Unchanged, 1, "--allocations"), 2,
              "where the leaves allocate");
  EXPECT_SAYS(Probe(DropLeaf, 10, "--allocations"), 2,
              "outside the program's loops");
}

TEST_F(Sampled, ALeafThatIsOneLineOffDoesNoWork) {
  for (const std::string& language : sampled::Languages()) {
    const sampled::Program program = sampled::Generate(language, 1);
    const sampled::Outline outline(program);
    const int loop = outline.LoopOf(program.functions[0]);
    EXPECT_EQ(outline.WorkAt(loop), sampled::Work::kLoop) << language;
    for (const int line : {loop - 1, loop + 1})
      EXPECT_EQ(outline.WorkAt(line), sampled::Work::kNone) << language;
  }
}

TEST_F(Sampled, ProgramsThatDifferShareNoName) {
  const std::string text = sampled::Generate("python", 1, {}).text;
  for (const sampled::Program& other :
       {sampled::Generate("java", 1, {}),
        sampled::Generate("python", 1, {"plain"}),
        sampled::Generate("python", 1, {}, sampled::Size::kNarrow)}) {
    for (const sampled::Function& function : other.functions)
      EXPECT_FALSE(Contains(text, function.name)) << other.language;
  }
}

TEST_F(Sampled, BareAddressesOfAnotherBuildAreNotJudged) {
  const sampled::Program program = sampled::Generate("c", 1, {"plain"});
  SaveProgram(program, Path("."));
  Must(ShellCommand(program.build));
  const std::string symbols = Must("nm program");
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
  EXPECT_SAYS(Plumbline("probe --program . --profile -", BytesOf(profile)), 2,
              "of another build");
}

TEST_F(Sampled, EveryRouteEndsOnALineThatNamesItsCallee) {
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
                      HasSubstr(program.functions[route.callee].name))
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

TEST_F(Sampled, AFaultThatCannotBeSoughtAgainIsNoPass) {
  EXPECT_SAYS(ProbeFake("rbspy", "1", {}), 2, "could not be judged");
}

TEST_F(Sampled, AnInexactModeIsNotExcusedEverySample) {
  EXPECT_SAYS(ProbeFake("py-spy", "1, 2", {"--mode", "nonblocking"}), 1,
              "FAILED wrong_line");
}

TEST_F(Sampled, ADriverShrinksAFaultAndRunsItAgain) {
  const Outcome run = ProbeFake("rbspy", "1, 2", {"--json"});
  const JsonView group = JsonOf(run)["groups"].Items().at(0);
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(group["summary"].String(),
              testing::EndsWith("it is the function's last line"));
  EXPECT_LT(SplitLines(group["example"]["main.rb"].String()).size(), 25U);
  EXPECT_THAT(group["example"]["commands"].String(), HasSubstr("rbspy record"));
}

}  // namespace
}  // namespace plumbline::cli
