#include <algorithm>

#include "harness/probe/driver.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

// Under each heading, root first:  (Python) File "a.py", line 3, in f
std::vector<Frames> ParsePystack(std::string_view output) {
  constexpr std::string_view kStart = "    (Python) File \"";
  constexpr std::string_view kLine = "\", line ";
  constexpr std::string_view kIn = ", in ";
  std::vector<Frames> threads;
  for (std::string_view text : SplitLines(output)) {
    if (text.starts_with("Traceback for thread")) threads.emplace_back();
    if (threads.empty() || !text.starts_with(kStart)) continue;
    text.remove_prefix(kStart.size());
    const size_t line = text.find(kLine);
    const size_t in = text.find(kIn, line);
    if (in == std::string_view::npos) continue;
    const size_t digits = line + kLine.size();
    threads.back().push_back(
        {std::string(text.substr(in + kIn.size())),
         std::string(text.substr(0, line)),
         ParseNumber<int32_t>(text.substr(digits, in - digits))});
  }
  for (Frames& frames : threads) std::reverse(frames.begin(), frames.end());
  return threads;
}

const Registered<Driver> kPystackDriver(
    {.name = "pystack",
     .command = {"{profiler}", "--no-color", "remote", "{pid}"},
     .parse = ParsePystack,
     .refusals = {"unsupported python version"}});

}  // namespace
}  // namespace plumbline::harness
