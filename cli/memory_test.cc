// What the commands that read files do with input that could exhaust memory.
#include <gtest/gtest.h>

#include "cli/run_plumbline.h"
#include "oracles/pprof/encode.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::cli {
namespace {

using namespace std::string_literals;

std::string Repeated(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

// Each leaf's Location has the 1,000 Lines of one shared chain.
std::string DeepChains(int leaves) {
  std::vector<std::string> symbols = {R"({"pc": 0, "function": "root"})"};
  std::vector<std::string> stack;
  for (int pc = 1; pc < 999 + leaves; ++pc) {
    symbols.push_back(Format(R"({{"pc": {}, "function": "f", "parent": {}}})",
                             pc, std::min(pc - 1, 998)));
    if (pc >= 999) stack.push_back(std::to_string(pc));
  }
  return Format(R"({{"samples": [{{"stack": [{}]}}], "symbols": [{}]}})",
                Join(stack, ","), Join(symbols, ","));
}

TEST(Memory, FollowsTheInputOrTheLimitIsNamed) {
  const std::string no_ids =
      oracle::pprof::Gzip("\x32\x00"s + Repeated("\x22\x00"s, 2'000'000));
  const std::string empty_strings = Repeated("\x32\x00"s, 4'000'000);
  const struct {
    const char* command;
    std::string input;
    int status;
    const char* says;
  } cases[] = {
      {"explain - --as raw --python 3.12 --json --max-memory 24M",
       std::string(40'000, '\xf8'), 0, R"("byte": 39999)"},
      {"compress - --json --max-memory 24M", DeepChains(40), 0,
       R"("count": 1)"},
      {"compress - --json --max-memory 24M",
       R"({"input": {"symbols": [], "samples": [)" +
           Repeated(
               R"({"stack": [1], "note": [)" + Repeated(R"("",)", 130) + "0]},",
               3'000) +
           R"({"stack": [1]}]}})",
       0, R"("count": 3001)"},
      {"merge - -o - --max-memory 24M", no_ids, 2,
       "location 0 at byte 4: its id is 0"},
      {"audit - --max-memory 24M", no_ids, 1, "at least 100 structural faults"},
      {"merge - -o -", empty_strings, 2, "limit of 116 MiB; --max-memory"},
      {"repro -",
       R"({"version": 1, "subject": "linetable", "input": [)" +
           Repeated("{},", 2'000'000) + "0]}",
       2, "limit of 97 MiB; --max-memory"},
      {"merge - -o - --max-memory 1G", empty_strings, 0, "Merged 1 profile"},
      {"compress - --json --max-memory 2M", DeepChains(500), 2,
       "limit of 2 MiB; --max-memory"},
  };
  for (const auto& each : cases) {
    const std::vector<std::string_view> words = Split(each.command, " ");
    const Outcome run = RunPlumbline({words.begin(), words.end()}, each.input);
    EXPECT_EQ(run.status, each.status) << each.command << "\n" << run.errors;
    EXPECT_TRUE(Contains(run.output + run.errors, each.says))
        << each.command << "\n"
        << run.errors;
  }
}

}  // namespace
}  // namespace plumbline::cli
