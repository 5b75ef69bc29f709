#include "harness/probe/dump/output.h"

#include <set>

#include "harness/formats/formats.h"
#include "support/error.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::harness::dump {
namespace {

constexpr const char* kSource = "the profiler's output";
constexpr size_t kNowhere = std::string_view::npos;
// The deepest program has 10,000.
constexpr size_t kMostFrames = 250'000;

// "thread (0x7F3A): NAME". The name can be anything, even a frame's text.
bool NamesAThread(std::string_view part) {
  return part.starts_with("thread (") && part.find("):") < part.find(':');
}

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

}  // namespace

std::optional<Place> HelperFrame(std::string_view function) {
  std::string_view name = TakeWord(function, " (@+");
  if (name.starts_with("__GI_")) name.remove_prefix(5);
  while (name.starts_with('_')) name.remove_prefix(1);
  if ((name != "bsearch" && name != "lfind") || Contains(function, ".py"))
    return std::nullopt;
  return Place{std::string(name), kNativeFile};
}

std::vector<Frames> ReadCollapsed(std::string_view text) {
  std::vector<Frames> stacks;
  // A sampler may print one for each sample.
  std::set<std::vector<std::string_view>> seen;
  size_t total = 0;
  const auto add = [&](const PrintedSample& sample) {
    Frames frames;
    std::vector<std::string_view> parts;
    for (const PrintedFrame& frame : sample.frames) {
      const std::string_view part = frame.name;
      parts.push_back(part);
      // Labels come first, and one such as "Thread-1 (a:b)" has no line.
      if (auto helper = HelperFrame(part))
        frames.push_back(*helper);
      else if (auto place = ParsePlace(part);
               place &&
               (!frames.empty() || (place->line && !NamesAThread(part))))
        frames.push_back(*place);
    }
    if (frames.empty() || !seen.insert(parts).second) return;
    if ((total += parts.size()) > kMostFrames)
      throw InputError("it printed more than the limit of " +
                       Counted(kMostFrames, "frame"));
    stacks.emplace_back(frames.rbegin(), frames.rend());
  };
  StackBuilder builder = {
      .source = kSource, .sink = add, .max_depth = kMostFrames};
  ReadFolded(text, builder, /*is_dump=*/true);
  return stacks;
}

std::vector<Frames> ReadOutput(std::string_view output) {
  if (!Trim(output).starts_with('{')) {
    std::vector<Frames> stacks = ReadCollapsed(output);
    if (!stacks.empty() || Trim(output).empty()) return stacks;
    throw InputError("it printed no stack that we can read: " +
                     Excerpt(Trim(output), 200));
  }
  std::vector<Frames> threads;
  for (auto& thread :
       targets::frames::StacksFromJson(ParseJson(output, kSource), HelperFrame)
           .threads)
    threads.push_back(std::move(thread.frames));
  return threads;
}

}  // namespace plumbline::harness::dump
