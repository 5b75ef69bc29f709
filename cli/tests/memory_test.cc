// What the commands that read files do with input that could exhaust memory.

#include "cli/tests/run_plumbline.h"
#include "oracles/pprof/encode.h"

namespace plumbline::cli {
namespace {

using namespace std::string_literals;

std::string Repeated(std::string_view text, size_t times) {
  std::string all(text);
  while (all.size() < text.size() * times) all += all;
  return all.substr(0, text.size() * times);
}

// Each leaf's Location has the 1,000 Lines of one shared chain.
std::string DeepChains(int leaves) {
  Words symbols = {R"({"pc": 0, "function": "root"})"};
  Words stack;
  for (int pc = 1; pc < 999 + leaves; ++pc) {
    symbols.push_back(Format(R"({{"pc": {}, "function": "f", "parent": {}}})",
                             pc, std::min(pc - 1, 998)));
    if (pc >= 999) stack.push_back(std::to_string(pc));
  }
  return Format(R"({{"samples": [{{"stack": [{}]}}], "symbols": [{}]}})",
                Join(stack, ","), Join(symbols, ","));
}

using Memory = InShell;

TEST_F(Memory, FollowsTheInputOrTheLimitIsNamed) {
  const std::string no_ids =
      oracle::pprof::Gzip("\x32\x00"s + Repeated("\x22\x00"s, 2'000'000));
  const std::string empty_strings = Repeated("\x32\x00"s, 100'000);
  const auto one_sample = [](const std::string& labels) {
    return "\x32\x00\x0a\x00\x12"s + static_cast<char>(2 + labels.size()) +
           "\x10\x01" + labels;
  };
  const struct {
    const char* command;
    std::string input;
    int status;
    const char* says;
  } cases[] = {
      {"explain - --as raw --python 3.12 --json --max-memory 24M",
       std::string(40'000, '\xf8'), 0, R"("byte": 39999)"},
      {"compress - --json --max-memory 24M --max-records 40000", DeepChains(40),
       0, R"("count": 1)"},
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
      {"merge - -o - --max-records 100000", empty_strings, 0,
       "Merged 1 profile"},
      {"merge - -o - --max-records 99999", empty_strings, 2,
       "limit of 99999 records; --max-records"},
      {"audit - --max-records 4", one_sample(Repeated("\x1a\x00"s, 15)), 0,
       "1 sample"},
      {"audit - --max-records 4", one_sample(Repeated("\x1a\x00"s, 16)), 2,
       "limit of 16 values, labels and Lines; --max-records"},
      {"compress - --json --max-records 39999", DeepChains(40), 2,
       "limit of 39999 Lines"},
      {"compress - --json --max-records 6",
       R"({"symbols": [{"pc": 1, "function": "f"}], "samples": [{"stack": []}, {"stack": [], "labels": {"a": [1, 2, 3, 4]}}]})",
       2,
       "samples[1]: it has more than the limit of 6 samples, symbols and "
       "labels"},
      {"compress - --json --max-records 6",
       R"({"symbols": [], "samples": [)" +
           Repeated(R"({"stack": [1, 2, 3]},)", 5) +
           R"({"stack": [1, 2, 3]}]})",
       0, R"("count": 6)"},
      {"compress - --json --max-records 6", "[" + Repeated("{},", 12) + "0]", 2,
       "limit of 12 JSON values"},
      {"compress - --json --max-memory 2M", DeepChains(500), 2,
       "limit of 2 MiB; --max-memory"},
  };
  for (const auto& [command, input, status, says] : cases)
    EXPECT_SAYS(Plumbline(command, input), status, says) << command;
}

}  // namespace
}  // namespace plumbline::cli
