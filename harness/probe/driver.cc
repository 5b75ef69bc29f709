#include "harness/probe/driver.h"

#include <algorithm>

#include "support/json.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness {
namespace {

constexpr std::string_view kSource = "the profiler's output";
constexpr size_t kNowhere = std::string_view::npos;

// "root;...;leaf COUNT". Parts that are no frames, such as a thread's label,
// are passed over.
Frames ParseCollapsedLine(std::string_view line) {
  const size_t space = line.rfind(' ');
  if (space != kNowhere && ParseNumber<int64_t>(line.substr(space + 1))) {
    line = line.substr(0, space);
  }
  Frames frames;
  for (const std::string_view part : Split(line, ";")) {
    if (auto place = ParsePlace(Trim(part))) frames.push_back(*place);
  }
  std::reverse(frames.begin(), frames.end());
  return frames;
}

}  // namespace

std::optional<Place> ParsePlace(std::string_view text) {
  if (text.ends_with(')')) {
    const size_t open = text.find(" (");
    const size_t colon = text.rfind(':');
    if (open == kNowhere || colon == kNowhere || colon < open) {
      return std::nullopt;
    }
    return Place{
        std::string(text.substr(0, open)),
        std::string(text.substr(open + 2, colon - open - 2)),
        ParseNumber<int32_t>(text.substr(colon + 1, text.size() - colon - 2))};
  }
  const size_t second = text.rfind(':');
  if (second == kNowhere) return std::nullopt;
  const size_t first = text.substr(0, second).rfind(':');
  const auto line = ParseNumber<int32_t>(text.substr(second + 1));
  if (first == kNowhere || !line) return std::nullopt;
  return Place{std::string(text.substr(first + 1, second - first - 1)),
               std::string(text.substr(0, first)), line};
}

std::vector<Frames> ParseJsonOrCollapsed(std::string_view output) {
  std::vector<Frames> threads;
  if (Trim(output).starts_with('{')) {
    const JsonView json = ParseJson(output, kSource);
    for (auto& thread : targets::frames::StacksFromJson(json).threads) {
      threads.push_back(std::move(thread.frames));
    }
    return threads;
  }
  for (const std::string_view line : SplitLines(output)) {
    if (!line.starts_with('#'))
      threads.push_back(ParseCollapsedLine(Trim(line)));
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
