// symbolize, and compress on raw stacks, run as a user would.

#include <set>

#include "cli/tests/run_plumbline.h"
#include "oracles/pclntab/generator.h"
#include "oracles/pprof/model.h"
#include "support/json_value.h"

namespace plumbline::cli {
namespace {

// `main.f` is inlined into a wrapper, and that into `main.main`.
class GoBinary : public InShell {
 protected:
  Outcome Compress(std::string_view json) {
    return Plumbline("compress - --binary app -o -", json);
  }

  static Words Shown(const std::string& profile) {
    return Render(oracle::pprof::Decode(profile, 10000).profile);
  }

  Bytes file_ = Link(oracle::pclntab::Program{
      .pointers = oracle::pclntab::Pointers::kOnlyRelocated,
      .files = {"a.go"},
      .functions = {{{"main.main", 1},
                     {{1, 0, 2}, {1, 0, 5, 0}, {2, 0, 9, 1}},
                     {{{"main.w\x1b", 4, true}, 0}, {{"main.f", 8}, 1}}},
                    {{"runtime.goexit"}, {{}}},
                    {{"runtime.deferreturn", 1, true}, {{}}}}});
  std::string path_ = Put("app", AsText(file_));
};

TEST_F(GoBinary, SymbolizePrintsEachFrame) {
  EXPECT_EQ(
      Plumbline("symbolize app 1002 0x10").output,
      "0x1002\n  main.f at a.go:9 (inlined)\n"
      "  main.w\\x1b at a.go:5 (inlined) (wrapper)\n  main.main at a.go:2\n"
      "0x10\n  in no function\n");
  const Outcome run =
      Plumbline("symbolize app --json", "\ufeff0X1001\r\n\r\n 10");
  const char* const wanted = R"({"addresses": [
    {"address": "0x1001", "frames": [
      {"function": "main.w\u001b", "file": "a.go", "line": 5, "start_line": 4, "wrapper": true},
      {"function": "main.main", "file": "a.go", "line": 2, "start_line": 1}]},
    {"address": "0x10", "frames": []}]})";
  EXPECT_EQ(JsonOf(run).json(), ParseJson(wanted, "wanted").json());
}

TEST_F(GoBinary, SymbolizeAnswersBeforeItsInputEnds) {
  harness::Subprocess child({{kPlumbline, "symbolize", path_}});
  child.Send("1000\n");
  EXPECT_EQ(child.ReadLine(Now() + 120), "0x1000");
  EXPECT_EQ(child.ReadLine(Now() + 120), "  main.main at a.go:2");
}

// Some lines straddle two reads.
TEST_F(GoBinary, SymbolizeKeepsTheOrderOfALongInput) {
  const std::string pair = "1000" + std::string(4000, ' ') + "\n10\n";
  EXPECT_EQ(
      Must("cat >in; plumbline symbolize app <in", Join(Words(40, pair), "")),
      Join(Words(40, "0x1000\n  main.main at a.go:2\n0x10\n  in no function\n"),
           ""));
}

TEST_F(GoBinary, SymbolizeAnswersThePlacesAfterABadOne) {
  const Outcome run = Plumbline("symbolize app", "main\n1000\n");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(run.output,
            "main\n  not an address\n0x1000\n  main.main at a.go:2\n");
  const Outcome json = Plumbline("symbolize app --json", "main\n1000\n");
  EXPECT_EQ(JsonOf(json).json()["addresses"].size(), 2U);
  const Outcome closed = Shell("plumbline symbolize app <&-");
  EXPECT_EQ(closed.status, 2);
  EXPECT_EQ(closed.output, "");
}

TEST_F(GoBinary, EveryCommandNamesAGoThatIsTooNew) {
  Put("app",
      AsText(Link(oracle::pclntab::Program{.release = 27,
                                           .files = {"a.go"},
                                           .functions = {{{"main.main"}, {{}}}},
                                           .version = "go1.28.2"})));
  for (const Outcome& run :
       {Plumbline("symbolize app 401000"), Compress(R"({"samples": []})"),
        Shell("plumbline compress - -o - | plumbline audit - --binary app",
              R"({"symbols": [], "samples": [{"stack": [9]}]})")}) {
    EXPECT_SAYS(run, 2, "newer than 1.27: go1.28");
  }
}

TEST_F(GoBinary, BadInputIsNamed) {
  EXPECT_SAYS(Plumbline("symbolize app", "10\nmain\n"), 2,
              "line 2: 'main' is not");
  EXPECT_SAYS(Plumbline("symbolize app", std::string(5000, '1')), 2,
              "longer than");
  EXPECT_SAYS(Compress("heap profile: 1: 2 [3: 4] @ heap/1"), 2,
              "legacy text profile of a heap");
  const char* const cases[][3] = {
      {R"({"stack": [], "values": [1, 2]})", "",
       "samples[0]: it has 2 values for 1 sample type"},
      {R"({"stack": [], "labels": {"a": true}})", "", "samples[0].labels.a"},
      {R"({"stack": [1, 2]}, {"stack": [1]}, {"count": 1})", "",
       R"(samples[2]: the key "stack" is missing)"},
      {"", R"({"start": 1, "limit": 9}, {"start": 8, "limit": 12})",
       "mappings[1]: it overlaps"},
      {"", R"({"start": "00400000", "limit": 9})",
       "start: expected a number, or hex"},
      {"", R"({"start": 1, "limit": 9, "build_id": "abcd"})", "abcd"},
      {"", R"({"start": 1, "limit": 9, "build_id": "no hex"})", "no hex"}};
  for (const auto& [samples, mappings, says] : cases) {
    EXPECT_SAYS(Compress(Format(R"({{"samples": [{}], "mappings": [{}]}})",
                                samples, mappings)),
                2, says);
  }
  const size_t name = AsText(file_).find("a.go");
  std::fill_n(&file_[name], 8, 'x');
  Put("app", AsText(file_));
  EXPECT_SAYS(Plumbline("symbolize app 1000"), 2,
              "damaged: a name has no end (byte");
  EXPECT_SAYS(Compress(R"({"samples": [{"stack": [4097]}]})"), 2,
              "damaged: a name has no end");
}

TEST_F(GoBinary, CompressCarriesEverythingToTheProfile) {
  const Outcome run = Compress(R"({
    "samples": [
      {"stack": ["0x7003", "0x7001", "0x9001", "0x7005"], "values": [1, 10], "labels": {"r": "/a", "n": 5}},
      {"stack": ["0x7003", "0x9001"], "values": [2, 20], "labels": {"n": 5, "r": "/a"}},
      {"stack": ["0x7003", "0x9001"], "values": [4, -1], "labels": {"t": [{"number": 3, "unit": "ms"}]}}],
    "sample_types": [{"type": "samples", "unit": "count"}, {"type": "cpu", "unit": "ns"}],
    "period_type": {"type": "cpu", "unit": "ns"}, "period": 10, "time_nanos": 6, "duration_nanos": 7,
    "mappings": [{"start": "0x9000", "limit": "0xa000", "offset": 8, "file": "/lib/c", "build_id": "ab"},
                 {"start": "0x7000", "limit": "0x8000", "file": "/srv/app"}]})");
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("no symbol for 1 of 2 Locations"));
  const oracle::pprof::Profile profile =
      oracle::pprof::Decode(run.output, 10000).profile;
  const oracle::pprof::Function f = {"main.f", "main.f", "a.go", 8};
  const oracle::pprof::Function main = {"main.main", "main.main", "a.go", 1};
  const oracle::pprof::Profile wanted = {
      .sample_types = {{"samples", "count"}, {"cpu", "ns"}},
      .mappings = {{0x9000, 0xa000, 8, "/lib/c", "ab", 0},
                   {0x7000, 0x8000, 0, "/srv/app", "", 15}},
      .functions = {f, main},
      .locations = {{2, 0x7002, false, {{f, 9}, {main, 2}}}, {1, 0x9000}},
      .samples = {{{0, 1}, {{"n", "", 5}, {"r", "/a"}}, {3, 30}},
                  {{0, 1}, {{"t", "", 3, "ms"}}, {4, -1}}},
      .period_type = {"cpu", "ns"},
      .period = 10,
      .time_nanos = 6,
      .duration_nanos = 7};
  EXPECT_EQ(Render(profile), Render(wanted));
}

TEST_F(GoBinary, AuditFailsAProfileWithNoInlinedFrames) {
  pprof::Profile profile;
  ASSERT_FALSE(Read(Compress(R"({"samples": [{"stack": ["0x1003"]}]})").output,
                    profile));
  profile.locations.at(0).lines = {profile.locations[0].lines.back()};
  EXPECT_SAYS(Plumbline("audit - --binary app", BytesOf(profile)), 1,
              "1 wrong Location");
}

TEST_F(GoBinary, TheLibraryTemplateGivesTheCommandsLocations) {
  const Words theirs = Shown(
      Must(R"("$BUILD"/cli/profile_template app)", "1003 1001 1005\n0x1003\n"));
  const Words ours = Shown(
      Compress(R"({"samples": [{"stack": ["0x1003"], "count": 2}]})").output);
  EXPECT_EQ(theirs.back(), "sample 1: stack 1; values 2");
  EXPECT_THAT(theirs.end()[-2], HasSubstr("'main.f' 'main.f' 'a.go' 8 line 9"));
  EXPECT_EQ(theirs.end()[-2], ours.end()[-2]);
}

TEST(Compress, WritesInlinedFramesAsLinesOfOneLocation) {
  const Outcome run = RunPlumbline({"compress", "-", "-o", "-"}, R"({
    "symbols": [
      {"pc": 11, "function": "inner", "file": "a.go", "line": 3, "parent": 21},
      {"pc": 21, "function": "outer", "file": "a.go", "line": 8}],
    "samples": [{"stack": [11, 21, 99], "count": 4}]})");
  ASSERT_EQ(run.status, 0) << run.errors;
  const auto written = oracle::pprof::Decode(run.output, 1000);
  ASSERT_TRUE(written.faults.empty());
  const Words lines = Render(written.profile);
  EXPECT_EQ(Words(lines.end() - 3, lines.end()),
            (Words{"location 1: at a in mapping 1; 'inner' 'inner' 'a.go' 0 "
                   "line 3 column 0; 'outer' 'outer' 'a.go' 0 line 8 column 0",
                   "location 2: at 62 in mapping 1",
                   "sample 1: stack 1 2; values 4"}));
}

using CppBinary = InShell;

TEST_F(CppBinary, HasNamesByDwarfOrBySymbols) {
  const std::string source =
      Put("a.cc", R"(extern "C" int printf(const char*, ...);
    namespace n { [[gnu::noinline]] void Say(int) { printf("%lx", (long)__builtin_return_address(0) - 1); }
    struct S { [[gnu::always_inline]] static void In() { Say(1); } }; }
    int main() { n::S::In(); printf(" %lx", (long)n::Say); })");
  Must("c++ -g -no-pie -o a " + source + "; ./a >addresses");
  const auto symbolize = [&] {
    return Must("plumbline symbolize a <addresses");
  };
  const std::string with_dwarf = symbolize();
  EXPECT_THAT(
      with_dwarf,
      HasSubstr(Format("  n::S::In() at {0}:3 (inlined)\n  main at {0}:4\n",
                       source)));
  EXPECT_THAT(with_dwarf,
              testing::EndsWith(Format("  n::Say(int) at {}:2\n", source)));

  Must("objcopy --only-keep-debug a a.debug");
  Must("objcopy --strip-debug --add-gnu-debuglink a.debug a");
  EXPECT_EQ(symbolize(), with_dwarf);
  Must("rm a.debug");
  EXPECT_THAT(symbolize(),
              testing::MatchesRegex("0x.*\n  main\n0x.*\n  n::Say.int.\n"));
}

// Builds a program, and symbolizes each byte of one of its functions.
class Built : public InShell {
 protected:
  void Build(const std::string& command, const std::string& source,
             const char* name = "a.cc") {
    Must(command + " -o a " + Put(name, source));
  }

  // The distinct chains, as "inner:line < outer:line".
  std::set<std::string> ChainsOf(std::string_view symbol) {
    std::string addresses;
    const std::string table = Must("nm -S a");
    for (const std::string_view line : SplitLines(table)) {
      const auto words = Split(line, " ");
      if (words.size() < 3 || words.back() != symbol) continue;
      const uint64_t start = ParseNumber<uint64_t>(words[0], 16).value();
      for (uint64_t i = ParseNumber<uint64_t>(words[1], 16).value_or(1);
           i-- > 0;)
        addresses += Format("{:x}\n", start + i);
    }
    const auto answers = JsonOf(Plumbline("symbolize a --json", addresses));
    std::set<std::string> chains;
    for (const Json& answer : answers.json()["addresses"]) {
      Words frames;
      for (const Json& frame : answer["frames"])
        frames.push_back(Format("{}:{}", frame["function"].get<std::string>(),
                                frame["line"].get<int>()));
      chains.insert(Join(frames, " < "));
    }
    return chains;
  }
};

TEST_F(Built, DroppedCodeLendsNeitherLinesNorNames) {
  std::string source =
      "volatile int v;\n[[gnu::section(\".text.kept\")]] static void Kept() {";
  for (int i = 0; i < 20; ++i) source += " v = v * 3;";
  source += " }\n[[gnu::section(\".text.kept\")]] int main() { Kept(); }\n";
  for (int i = 0; i < 400; ++i)
    source += Format("void Dead{}() {{\n v = v * 5;\n}}\n", i);
  for (const char* linker : {"bfd", "gold", "lld"}) {
    for (const char* version : {"-gdwarf-4", "-gdwarf-5"}) {
      Build(Format("g++ {} -gz -pie -fPIE -fuse-ld={} -Wl,--gc-sections",
                   version, linker),
            source);
      EXPECT_THAT(ChainsOf("_ZL4Keptv"), ElementsAre("Kept():2"))
          << linker << version;
    }
  }
}

constexpr const char* kTwins = R"(volatile int v;
  int first(int x) { v = x; v = v + 3; return v * 7; }
  int second(int x) { v = x; v = v + 3; return v * 7; }
  int (*volatile table[])(int) = {first, second};
  int main(int n, char** words) { return table[n](n); })";

TEST_F(Built, AFunctionWithOnlyRowsHasItsLines) {
  Build("gcc -g -O2", kTwins, "a.c");
  EXPECT_THAT(ChainsOf("second"), ElementsAre("second:3"));
  Build("clang++ -gline-tables-only", kTwins);
  EXPECT_THAT(ChainsOf("_Z6secondi"), ElementsAre("second(int):3"));
  Build("gcc -g", ".globl main\nmain:\n nop\n", "a.s");
  EXPECT_THAT(ChainsOf("main"), ElementsAre("main:3"));
}

// A cold part gives the .dwo file lists of ranges too, beside the binary's.
TEST_F(Built, ASplitUnitMayBeInManyPieces) {
  Build("g++ -O2 -g -gsplit-dwarf",
        "int f(int n) { if (n > 9) throw n; return n; }\n"
        "int main() { return 0; }");
  EXPECT_THAT(ChainsOf("main"), ElementsAre("main:2"));
}

TEST_F(Built, FoldedCodeHasTheLinesOfTheFunctionThatIsNamed) {
  const std::string folding = " -ffunction-sections -Wl,--icf=all -fuse-ld=";
  for (const char* linker : {"gold", "lld"}) {
    for (const char* compiler : {"g++ -g", "clang++ -g"}) {
      Build(compiler + folding + linker, kTwins);
      EXPECT_THAT(ChainsOf("_Z5firsti"),
                  ElementsAre(testing::AnyOf("first(int):2", "second(int):3")))
          << compiler << linker;
    }
  }
  Build("clang++ -gline-tables-only" + folding + "lld", kTwins);
  EXPECT_THAT(ChainsOf("_Z5firsti"), ElementsAre(testing::EndsWith(":0")));
  Build("clang++ -gline-tables-only" + folding + "lld",
        "template <class T> int f() { return 1; }\nint main() { return "
        "f<int>() + f<long>(); }");
  EXPECT_THAT(ChainsOf("_Z1fIiEiv"), ElementsAre(testing::EndsWith(">():1")));
}

TEST_F(Built, LambdasAndOverloadsHaveNamesOfTheirOwn) {
  Build("g++ -g", R"(volatile int v;
#define IN __attribute__((always_inline))
static inline IN void put(int x) { v = x; }
static inline IN void put(char x) { v = x; }
static inline IN void put(long x) { v = x; }
void (*whole)(long) = put;
int main() {
  auto a = []() IN { v = 1; };
  auto b = []() IN { v = 2; };
  auto c = [] { v = 3; };
  put(1), put('a'), put(1L), a(), b(), c();
})");
  EXPECT_THAT(ChainsOf("main"),
              testing::IsSupersetOf(
                  {"put@3:23:3 < main:11", "put@4:23:4 < main:11",
                   "put(long):5 < main:11",
                   "main::{unnamed type@8:13}::operator():8 < main:11",
                   "main::{unnamed type@9:13}::operator():9 < main:11"}));
  EXPECT_THAT(ChainsOf("_ZL3putl"), ElementsAre("put(long):5"));
  EXPECT_THAT(ChainsOf("_ZZ4mainENKUlvE1_clEv"),
              ElementsAre("main::{lambda()#3}::operator()() const:10"));
}

}  // namespace
}  // namespace plumbline::cli
