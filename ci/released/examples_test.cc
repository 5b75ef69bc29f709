// Runs the manual's examples. Each test gives one the names that it leaves to
// the reader, includes it, and checks what it did.
#include <gmock/gmock.h>
#include <plumbline/frames_linux.h>
#include <plumbline/inlining.h>
#include <plumbline/pclntab.h>
#include <plumbline/plumbline.h>
#include <plumbline/pprof.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "support/files.h"

extern "C" {
int32_t example_lookup(const uint8_t* table, size_t size, int32_t first_line,
                       int32_t offset);
void example_vendored(const uint8_t* table, size_t size, int32_t first_line,
                      int32_t offset, void (*use)(int32_t),
                      plumbline_query* queries, size_t count);
}

namespace {

using testing::ElementsAre;

// In Python 3.12: one instruction on the first line, and two on the next.
constexpr uint8_t kTable[] = {0x80, 0, 0xd9, 4, 5};

void Fail(std::string_view message, size_t /*byte*/ = 0) {
  ADD_FAILURE() << message;
}

TEST(Example, LineTables) { EXPECT_EQ(example_lookup(kTable, 5, 7, 2), 8); }

TEST(Example, Vendored) {
  static int32_t used = 0;
  plumbline_query query = {kTable, 5, 7, 0};
  example_vendored(
      kTable, 5, 7, 2, [](int32_t line) { used = line; }, &query, 1);
  EXPECT_EQ(used, 8);
  EXPECT_EQ(query.line, 7);
}

TEST(Example, GoTables) {
  const std::string file = plumbline::ReadFile(
      PLUMBLINE_SOURCE_DIR "/ci/released/v2/targets/pclntab_raw");
  const std::vector<uint8_t> file_bytes(file.begin(), file.end());
  const uint64_t load_bias = 0x1000;
  const uint64_t pc = 0x124c + load_bias;  // Just past the end of main.main.
#include "go-tables-1.inc"
  EXPECT_FALSE(error);
  ASSERT_EQ(depth, 1U);
  EXPECT_EQ(frames[0].function, "main.main");
}

class MySymbolizer : public plumbline::inlining::Symbolizer {
  std::optional<plumbline::inlining::Symbol> Symbolize(
      plumbline::inlining::Site site) override {
    if (site.pc == 17) return {{"inner", "a.go", 3, 2, {{33}}}};
    return {{"outer", "a.go", 9, 8}};
  }
};

void Drop(const plumbline::inlining::Error& error) { Fail(Name(error.kind)); }

TEST(Example, InlineLocations) {
  const uint64_t stack[] = {17, 33};
  const uint64_t count = 5;
#include "inline-locations-1.inc"
  EXPECT_THAT(profile.samples,
              ElementsAre(plumbline::inlining::Sample{{0}, 5}));
  EXPECT_EQ(profile.locations.at(0).lines.size(), 2U);
}

TEST(Example, Pprof) {
  std::string file;
  ASSERT_FALSE(plumbline::pprof::Write({.strings = {"", "cpu"},
                                        .sample_types = {{1, 1}},
                                        .samples = {{{}, {}, {5}}}},
                                       file));
  const std::string files[] = {file, file};
#include "pprof-1.inc"
  plumbline::pprof::Profile sum;
  ASSERT_FALSE(Read(out, sum));
  EXPECT_THAT(sum.samples, ElementsAre(plumbline::pprof::Sample{{}, {}, {10}}));
}

// A Python that says its pid from inside `rest`, and stays there.
class ExampleWithPython : public testing::Test {
 protected:
  void SetUp() override {
    python_ = popen(R"(exec /usr/bin/python3 -c '
import os, time
def rest(): os.write(1, b"%d\n" % os.getpid()); time.sleep(300)
rest()')",
                    "r");
    ASSERT_EQ(std::fscanf(python_, "%d", &pid), 1);
  }
  void TearDown() override {
    if (pid > 0) kill(pid, SIGKILL);
    pclose(python_);
  }
  // The first walk may come before Python has gone to sleep.
  bool Tick() { return functions.empty() && ++ticks_ < 1000; }
  void Count(std::span<const plumbline::frames::Frame> frames) {
    for (const auto& frame : frames) functions.emplace_back(frame.function);
  }

  pid_t pid = 0;
  std::vector<std::string> functions;

 private:
  FILE* python_ = nullptr;
  int ticks_ = 0;
};

TEST_F(ExampleWithPython, Frames) {
#include "frames-1.inc"
  EXPECT_THAT(functions, ElementsAre("rest", "<module>"));
}

}  // namespace
