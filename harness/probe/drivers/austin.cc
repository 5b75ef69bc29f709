#include <algorithm>

#include "harness/probe/driver.h"
#include "harness/probe/folded_stacks.h"
#include "support/terminal.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

// Under each heading, root first and indented:  f (a.py:3)
std::vector<Frames> ParseAustin(std::string_view output) {
  constexpr std::string_view kIndent = "    ";
  const std::string plain = WithoutColour(output);
  std::vector<Frames> threads;
  for (const std::string_view line : SplitLines(plain)) {
    if (!line.starts_with(kIndent)) {
      if (Contains(line, " Thread ")) threads.emplace_back();
    } else if (auto place = ParsePlace(line.substr(kIndent.size()));
               place && !threads.empty()) {
      threads.back().push_back(*place);
    }
  }
  for (Frames& frames : threads) std::reverse(frames.begin(), frames.end());
  return threads;
}

const Registered<Driver> kAustinDriver(
    {.name = "austin",
     .command = {"{profiler}", "--where", "{pid}"},
     .parse = ParseAustin,
     .refusals = {"is not a python", "unsupported python"}});

}  // namespace
}  // namespace plumbline::harness
