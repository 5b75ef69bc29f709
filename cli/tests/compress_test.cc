// compress on the stack of a real program, run as a user would.
#include "cli/tests/run_plumbline.h"

namespace plumbline::cli {
namespace {

// The call in `work` returns into another function's inlined body.
constexpr std::string_view kThreeCalls = R"(#include <execinfo.h>
#include <stdio.h>
volatile int v;
static inline __attribute__((always_inline)) void later(void) { v = 5; }
__attribute__((noinline)) void leaf(void) { void* p[3]; backtrace(p, 3);
  printf("%lu %lu %lu", (long)p[0], (long)p[1], (long)p[2]); }
void (*volatile pointer)(void) = leaf;
__attribute__((noinline)) void work(void) { pointer();
  later(); }
int main(void) { EXTRA; work();
  v = 7; })";
constexpr const char* kTrueStack = "leaf:5 | work:8 | main:10";

class RealStack : public InShell {
 protected:
  enum : pprof::Index { kLeaf, kWork, kMain, kLater };

  RealStack() {
    Build("-DEXTRA=");
    const std::string output = Must("./a");
    for (const std::string_view word : Split(output, " "))
      profile_.locations.push_back({0, ParseNumber<uint64_t>(word).value()});
  }

  void Build(const std::string& flags) {
    Must("cc -g -O1 -no-pie -Wl,--build-id -o a -xc - " + flags, kThreeCalls);
  }

  Outcome Compress(const std::string& input) {
    return Plumbline("compress - --binary a -o -", input);
  }
  Outcome Compress() { return Compress(BytesOf(profile_)); }
  Outcome Audit() { return Plumbline("audit - --binary a", BytesOf(profile_)); }

  Outcome CompressRaw(int added = 0) {
    const auto pc = [&](size_t i) {
      return profile_.locations[i].address + added;
    };
    return Compress(Format(R"({{"samples": [{{"stack": [{}, {}, {}]}}]}})",
                           pc(0), pc(1), pc(2)));
  }

  // The last sample's Lines, of a result that a second pass must leave alone.
  std::string Shown(const Outcome& run) {
    pprof::Profile got;
    if (Read(run.output, got)) return run.errors;
    EXPECT_TRUE(Compress(run.output).output == run.output);
    Words locations;
    for (const pprof::Index each : got.samples.back().locations) {
      Words lines;
      for (const pprof::Line& line : got.locations[each].lines) {
        lines.push_back(Format(
            "{}:{}{}", got.strings[got.functions[line.function].name],
            line.line, line.column == 0 ? "" : Format(":{}", line.column)));
      }
      locations.push_back(Join(lines, " "));
    }
    return Join(locations, " | ");
  }

  pprof::Profile profile_ = {.strings = {"", "leaf", "work", "main", "later"},
                             .sample_types = {{}},
                             .mappings = {{}},
                             .functions = {{1}, {2}, {3}, {4}},
                             .samples = {{{0, 1, 2}, {}, {1}}}};
};

TEST_F(RealStack, RawStacksAreNamedOnlyFromTheirOwnBuild) {
  EXPECT_EQ(Shown(CompressRaw()), kTrueStack);
  EXPECT_SAYS(CompressRaw(1), 2, "1 past a return address");
  Build("'-DEXTRA=v = 1; v = 2; v = 3'");
  EXPECT_SAYS(CompressRaw(), 2, "of another build");
  EXPECT_SAYS(Compress(), 2, "of another build");
  profile_.locations[2].lines = {{kMain, 10}};
  EXPECT_SAYS(Audit(), 2, "of another build");
}

TEST_F(RealStack, OnlyAFrameUnderOtherCodeMayBeAtNoCall) {
  profile_.samples[0].locations = {0, 0, 1};
  profile_.locations[0].address -= 3;
  EXPECT_SAYS(Compress(), 2, "of another build");
  profile_.samples[0].locations[0] = 3;
  profile_.locations.push_back({std::nullopt, 0xffffffff81000000});
  EXPECT_SAYS(Compress(), 0, "no symbol for 1 of 3");
}

TEST_F(RealStack, ReturnAddressesGetTheLinesOfTheirCalls) {
  EXPECT_EQ(Shown(Compress()), kTrueStack);
  // Sampled just after the call returned.
  --profile_.locations[0].address;
  profile_.samples.push_back({{1, 2}, {}, {1}});
  EXPECT_EQ(Shown(Compress()), "later:4 work:9 | main:10");
  profile_.samples.pop_back();

  profile_.locations[1].lines = {{kLater, 4}, {kWork, 9}};
  EXPECT_SAYS(Audit(), 1, "1 wrong Location");
  EXPECT_EQ(Shown(Compress()), kTrueStack);
}

TEST_F(RealStack, ADebugFileCannotShowReturnAddresses) {
  Must("objcopy --only-keep-debug a");
  EXPECT_SAYS(Compress(), 2, "may be a return address");
  for (pprof::Location& each : profile_.locations) --each.address;
  EXPECT_EQ(Shown(Compress()), kTrueStack);
}

TEST_F(RealStack, ARepairKeepsColumnsAndMergedCallers) {
  --profile_.locations[0].address;
  profile_.locations[0].lines = {{kLeaf, 5, 3}, {kWork, 8, 4}};
  profile_.locations[2].lines = {{kMain, 10, 5}};
  profile_.samples[0].locations = {0, 2};
  EXPECT_EQ(Shown(Compress()), "leaf:5:3 | work:8:4 | main:10:5");
}

TEST_F(RealStack, ARepairDoesNotRepeatAParentThatHadItsOwnLocation) {
  const uint64_t inlined = profile_.locations[1].address;
  --profile_.locations[2].address;
  profile_.locations[0] = {0, inlined, false, {{kLater, 4}}};
  for (const uint64_t address : {inlined, uint64_t{0}}) {
    profile_.locations[1] = {0, address, false, {{kWork, 9}}};
    EXPECT_EQ(Shown(Compress()), "later:4 work:9 | main:10") << address;
  }
}

TEST_F(RealStack, AMappingOfAnotherNameNeedsCallersOrNames) {
  profile_.strings.emplace_back("/srv/billing");
  profile_.mappings[0].file = 5;
  EXPECT_EQ(Shown(Compress()), kTrueStack);
  profile_.samples[0].locations = {0};
  EXPECT_SAYS(Compress(), 2, "nothing ties it");
  EXPECT_SAYS(Compress(R"({"samples": [{"stack": ["0x401131"]}],
      "mappings": [{"start": "0x400000", "limit": "0x402000", "file": "b"}]})"),
              2, "nothing ties it to the mapping b");
}

TEST_F(RealStack, ACallMustBeAbleToLeadToItsCallee) {
  Put("b.c", R"(volatile int v;
      #define F __attribute__((noinline)) void
      extern char back[];
      F other(void) { v = 1; }
      F far(void) { v = 2; }
      F middle(void) { far(); v = 3; }
      F tail(void) { middle(); }
      F here(void) { __builtin_printf("%ld]}]}", (long)__builtin_return_address(0) + SHIFT); }
      __asm__("trampoline: lea back(%rip), %rax; push %rax; jmp far; back: ret");
      int main(void) { __builtin_printf("{\"samples\": [{\"stack\": [%ld, ", (long)LEAF + 1);
        tail(); here(); v = 4; })");
  const auto compress = [&](const char* shift, const char* leaf) {
    return Compress(
        Must(Format("cc -g -O2 -no-pie -o a b.c '-DSHIFT={}' -DLEAF={}; ./a",
                    shift, leaf)));
  };
  // The call of `tail` ends 5 bytes before that of `here`.
  EXPECT_EQ(Shown(compress("-5", "far")), "far:5 | main:11");
  EXPECT_SAYS(compress("-5", "other"), 2, "cannot lead to");
  EXPECT_SAYS(compress("(long)back-(long)__builtin_return_address(0)", "far"),
              0, "");
}

TEST_F(RealStack, WithNoBuildIdARepairReplacesNoFunction) {
  profile_.locations[0].lines = {{kLeaf, 5}};
  profile_.locations[1].lines = {{kWork, 8}};
  profile_.locations[2].lines = {{kLater, 10}};
  EXPECT_SAYS(Compress(), 2, "does not have later where");
  Build("-DEXTRA= -Wl,--build-id=0x" + profile_.strings.emplace_back(40, 'a'));
  profile_.mappings[0].build_id = 5;
  EXPECT_EQ(Shown(Compress()), kTrueStack);
}

TEST_F(RealStack, AuditHasNoVerdictIfMostFramesAreBare) {
  profile_.locations[0].lines = {{kLeaf, 5}};
  EXPECT_SAYS(Audit(), 2, "no verdict");
  profile_.locations[1].lines = {{kWork, 8}};
  EXPECT_SAYS(Audit(), 0, "PASS");
}

using GoStack = InShell;

// Go lists an inline mark for a call that a wrapper makes, and the very
// instruction of a panic. A symbol server keeps the table and drops the code.
TEST_F(GoStack, IsNamedThoughItsCallersAreAtNoCall) {
  if (!harness::FindProgram("go")) GTEST_SKIP() << "needs go";
  Put("main.go", R"(package main
    import ("os"; "runtime"; "strconv")
    func record() {
      pcs, list := make([]uintptr, 16), ""
      for _, pc := range pcs[:runtime.Callers(1, pcs)] { list += "," + strconv.Itoa(int(pc)) }
      os.Stdout.WriteString(`{"samples": [{"stack": [` + list[1:] + "]}]}")
      os.Exit(0)
    }
    //go:noinline
    func load[T any](p *T) T { defer record(); return *p }
    func main() { f := load[int]; println(f(nil)) })");
  Must("CGO_ENABLED=0 go build -o app main.go; objcopy -S -R .text app table");
  const std::string compress = "./app | plumbline compress - --json --binary ";
  EXPECT_SAYS(Shell(compress + "app"), 0, "main.main");
  EXPECT_SAYS(Shell(compress + "table"), 0, "main.main");
}

}  // namespace
}  // namespace plumbline::cli
