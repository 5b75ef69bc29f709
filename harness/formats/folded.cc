// Folded (or collapsed) stacks: a line for each stack, "root;...;leaf COUNT".
#include "harness/formats/formats.h"
#include "support/format.h"

namespace plumbline::harness {

std::optional<double> ParseCount(std::string_view word) {
  if (word.empty() ||
      word.find_first_not_of("0123456789.") != std::string_view::npos)
    return std::nullopt;
  return std::strtod(std::string(word).c_str(), nullptr);
}

int64_t LineIn(std::string_view text) {
  for (size_t colon = text.rfind('/') + 1;
       (colon = text.find(':', colon)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(++colon);
    const size_t end =
        std::min(rest.find_first_not_of("0123456789"), rest.size());
    if (end > 0 &&
        (end == rest.size() || Contains(" ):]", rest.substr(end, 1)) ||
         rest.substr(end).starts_with("_[")))
      return ParseNumber<int64_t>(rest.substr(0, end)).value_or(0);
  }
  return 0;
}

void ReadFolded(std::string_view text, StackBuilder& stack, bool is_dump) {
  // Austin's numbers are microseconds, and each of its lines is one sample.
  const bool has_counts = !is_dump && !text.starts_with("# austin");
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line = Trim(TakeLine(text));
    if (line.empty() || line.starts_with('#')) continue;
    const std::string_view last = line.substr(line.find_last_of(" \t") + 1);
    const auto count = has_counts ? ParseCount(last) : 1;
    if (!count) {
      stack.Fail(
          Format("line {}: '{}' does not end in a count. If these are not "
                 "folded stacks, give pprof, speedscope, .cpuprofile, "
                 "`perf script` or `jfr print --json`",
                 number, Excerpt(line)));
    }
    if (!is_dump ||
        last.find_first_not_of("0123456789.,-") == std::string_view::npos)
      line.remove_suffix(last.size());
    if (line.empty()) continue;
    bool truncated = false;
    while (!line.empty()) {
      const std::string_view part = Trim(TakeWord(line, ";"));
      truncated = truncated || Contains(part, "truncated") || part == "...";
      if (!part.empty()) stack.Push({part, LineIn(part)});
    }
    stack.Emit(*count, truncated);
    stack.frames.clear();
  }
}

}  // namespace plumbline::harness
