#include "harness/probe/driver.h"

#include "harness/probe/folded_stacks.h"
#include "support/error.h"
#include "support/json.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

constexpr std::string_view kSource = "the profiler's output";

}  // namespace

std::vector<Frames> ParseJsonOrCollapsed(std::string_view output) {
  if (!Trim(output).starts_with('{')) {
    std::vector<Frames> stacks = ParseFoldedStacks(output);
    if (!stacks.empty() || Trim(output).empty()) return stacks;
    throw InputError("it printed no stack that we can read: " +
                     Excerpt(Trim(output), 200));
  }
  std::vector<Frames> threads;
  const JsonView json = ParseJson(output, kSource);
  for (auto& thread : targets::frames::StacksFromJson(json).threads) {
    threads.push_back(std::move(thread.frames));
  }
  return threads;
}

std::vector<Frames> ParseJsonLines(std::string_view output) {
  std::vector<Frames> threads;
  for (const std::string_view line : Split(output, "\n")) {
    const JsonView json = ParseJson(line, kSource);
    Frames& frames = threads.emplace_back();
    for (const JsonView& frame : json.Items()) {
      const std::vector<JsonView> parts = frame.Items();
      if (parts.size() != 3) frame.Fail("expected [function, file, line]");
      frames.push_back({parts[0].String(), parts[1].String(), std::nullopt});
      if (!parts[2].IsNull()) frames.back().line = parts[2].Integer<int32_t>();
    }
  }
  return threads;
}

}  // namespace plumbline::harness
