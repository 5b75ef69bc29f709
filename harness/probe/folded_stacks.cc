// Folded (or collapsed) stacks: a line for each stack, "root;...;leaf COUNT".
#include <algorithm>
#include <set>

#include "harness/probe/driver.h"
#include "support/error.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// The deepest program has 10,000.
constexpr size_t kMostFrames = 250'000;

// "thread (0x7F3A): NAME". The name can be anything, even a frame's text.
bool NamesAThread(std::string_view part) {
  return part.starts_with("thread (") && part.find("):") < part.find(':');
}

std::string_view WithoutCount(std::string_view line) {
  const size_t end = line.find_last_not_of("0123456789.,-");
  return end != kNowhere && line[end] == ' ' ? line.substr(0, end) : line;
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

std::vector<Frames> ParseFoldedStacks(std::string_view text) {
  std::vector<Frames> stacks;
  std::set<std::string_view> seen;  // A sampler may print one for each sample.
  size_t total = 0;
  while (!text.empty()) {
    const std::string_view line = WithoutCount(Trim(TakeWord(text, "\r\n")));
    if (line.starts_with('#') || seen.contains(line)) continue;
    Frames frames;
    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view part = Trim(TakeWord(rest, ";"));
      if (total < kMostFrames && AddHelper(part, frames)) {
        ++total;
        continue;
      }
      std::optional<Place> place = ParsePlace(part);
      // Labels come first, and one such as "Thread-1 (a:b)" has no line.
      if (!place || (frames.empty() && (!place->line || NamesAThread(part))))
        continue;
      if (++total > kMostFrames) {
        throw InputError(Format("it printed more than the limit of {}",
                                Counted(kMostFrames, "frame")));
      }
      frames.push_back(std::move(*place));
    }
    if (frames.empty()) continue;
    seen.insert(line);
    std::reverse(frames.begin(), frames.end());
    stacks.push_back(std::move(frames));
  }
  return stacks;
}

}  // namespace plumbline::harness
