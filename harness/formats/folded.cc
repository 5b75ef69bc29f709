// Folded (or collapsed) stacks: a line for each stack, "root;...;leaf COUNT".
#include "harness/formats/formats.h"
#include "support/format.h"

namespace plumbline::harness {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Cuts `text` at the ":12" that ends a word, or that a column follows, and
// gives that line and what is after it. A folder or a C++ scope has none.
std::pair<int64_t, std::string_view> CutAtLine(std::string_view& text) {
  const size_t slash = text.rfind('/');
  for (size_t colon = 0; (colon = text.find(':', colon)) != kNowhere; ++colon) {
    const size_t end =
        std::min(text.find_first_not_of("-0123456789", colon + 1), text.size());
    const auto line =
        ParseNumber<int64_t>(text.substr(colon + 1, end - colon - 1));
    const std::string_view rest = text.substr(end);
    if (!line || (slash != kNowhere && slash > colon && !rest.starts_with(')')))
      continue;
    if (!rest.empty() && !Contains(" ):]", rest.substr(0, 1)) &&
        !rest.starts_with("_["))
      continue;
    text = text.substr(0, colon);
    return {*line, rest};
  }
  return {};
}

// As py-spy, async-profiler, CPython and Austin write them.
bool IsThreadLabel(std::string_view part, bool is_austin) {
  return part.starts_with("thread (") || Contains(part, "tid=") ||
         part.starts_with("tid:") || (is_austin && part.starts_with('T'));
}

}  // namespace

PrintedFrame ParseFrame(std::string_view whole) {
  std::string_view text = whole;
  const auto [line, rest] = CutAtLine(text);
  if (line == 0 && text.ends_with(')')) text.remove_suffix(1);
  const auto split = [&, number = line](size_t at, size_t gap) {
    return PrintedFrame{text.substr(0, at), number, text.substr(at + gap)};
  };
  PrintedFrame frame = {line == 0 ? whole : text, line};
  size_t open = text.size();
  for (int depth = 0; open-- > 0 && (text[open] != '(' || depth-- > 0);)
    depth += text[open] == ')' ? 1 : 0;
  const size_t space = text.rfind(' ');
  const size_t colon = text.rfind(':');
  if (open != kNowhere && open > 0 && text[open - 1] == ' ')
    frame = split(open - 1, 2);
  else if (Contains(text, " - "))
    frame = split(text.find(" - "), 3);
  else if (rest.starts_with(" - "))
    frame = {rest.substr(3), line, text};
  else if (space != kNowhere && line != 0 &&
           (colon == kNowhere || colon < space))
    frame = split(space, 1);
  else if (colon != kNowhere && colon > 0 && text[colon - 1] != ':')
    frame = {text.substr(colon + 1), line, text.substr(0, colon)};
  // What stands there may be a binary, a class or a type, which is no source.
  const std::string_view base = frame.file.substr(frame.file.rfind('/') + 1);
  const std::string_view suffix =
      base.substr(std::min(base.rfind('.'), base.size()));
  const bool is_source =
      (line != 0 && base.starts_with('<')) ||
      (suffix.size() > 1 && suffix.size() < 6 && suffix != ".so" &&
       suffix != ".exe" &&
       suffix.find_first_not_of("abcdefghijklmnopqrstuvwxyzS", 1) == kNowhere);
  return is_source
             ? frame
             : PrintedFrame{line == 0 || rest.starts_with(" - ") ? whole : text,
                            line};
}

std::optional<double> ParseCount(std::string_view word) {
  if (word.empty() ||
      word.find_first_not_of("0123456789.") != std::string_view::npos)
    return std::nullopt;
  return std::strtod(std::string(word).c_str(), nullptr);
}

bool HidesALine(std::string_view name) {
  // Neither a folder's name nor the "{lambda()#1}" of C++ is one.
  std::string text(name);
  if (const size_t slash = text.find('/'); slash != kNowhere)
    text.erase(slash, text.rfind('/') - slash);
  return std::ranges::any_of(
      Split(text, " :;,()[]@#=|\t"), [](std::string_view word) {
        return ParseNumber<uint64_t>(
                   word.substr(word.starts_with('L') ? 1 : 0)) > 0U;
      });
}

void ReadFolded(std::string_view text, StackBuilder& stack, bool is_dump) {
  // Austin's numbers are microseconds, and each of its lines is one sample.
  const bool is_austin = text.starts_with("# austin");
  const bool of_memory =
      is_austin && Contains(text.substr(0, 200), "# mode: memory");
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = Trim(TakeLine(text));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view last = line.substr(line.find_last_of(" \t") + 1);
    auto count =
        ParseCount(last.substr(0, is_austin ? last.find(',') : kNowhere));
    if (is_dump || (of_memory && !count)) count = is_dump ? 1 : 0;
    if (!count) {
      stack.Fail(
          Format("line {}: '{}' does not end in a count. If these are not "
                 "folded stacks, {}",
                 number, Excerpt(line), kFormatsToGive));
    }
    if (!is_dump ||
        last.find_first_not_of("0123456789.,-") == std::string_view::npos)
      line.remove_suffix(last.size());
    PrintedSample sample = {.weight = *count,
                            .count = is_austin ? 1 : *count,
                            .of_allocations = of_memory};
    if (is_austin) sample.time = stack.clock;
    while (!line.empty()) {
      const std::string_view part = Trim(TakeWord(line, ";"));
      sample.truncated |= Contains(part, "truncated") || part == "...";
      if (sample.thread.empty() && IsThreadLabel(part, is_austin))
        sample.thread = part;
      if (!part.empty())
        stack.Push(is_dump ? PrintedFrame{part} : ParseFrame(part));
    }
    stack.Emit(sample);
    stack.frames.clear();
  }
}

}  // namespace plumbline::harness
