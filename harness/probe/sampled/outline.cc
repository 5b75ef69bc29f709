#include <algorithm>

#include "harness/probe/sampled/program.h"
#include "support/text.h"

namespace plumbline::harness::sampled {
namespace {

size_t IndentOf(std::string_view line) { return line.find_first_not_of(" \t"); }

}  // namespace

Outline::Outline(const Program& program) : lines(SplitLines(program.text)) {
  const Function& root = program.functions.back();
  std::optional<size_t> loop;  // Its indentation.
  for (int number = 1; const std::string_view line : lines) {
    const std::string_view code = Trim(line);
    if (number <= root.ends.back()) {
      if (IndentOf(line) <= loop && code != "}" && code != "end") loop.reset();
      // A loop that spins takes thousands of turns.
      if ((code.starts_with("for ") || code.starts_with("while ")) &&
          Contains(code, "000"))
        loop = IndentOf(line);
      if (IndentOf(line) < loop) loop.reset();
      work.push_back(loop ? Work::kLoop
                     : Contains(code, "malloc(") || Contains(code, "bytearray(")
                         ? Work::kAllocation
                         : Work::kNone);
    } else if (Contains(code, root.name)) {
      (IndentOf(line) > 0 ? main_call : top_level_call) = number;
    } else if (code == "main()") {
      top_level_call = number;
    }
    ++number;
  }
}

Work Outline::WorkAt(int64_t line) const {
  return line > 0 && line <= std::ssize(work) ? work[line - 1] : Work::kNone;
}

int Outline::LoopOf(const Function& function) const {
  for (int line = function.starts.front(); line < function.ends.back();
       ++line) {
    if (WorkAt(line) == Work::kLoop) return line;
  }
  return function.starts.front();
}

std::string Outline::NameAt(const Function& function, int64_t line) const {
  size_t indent = SIZE_MAX;
  for (line = std::min<int64_t>(line, std::ssize(lines));
       line >= function.starts.front() && line > 0; --line) {
    std::string_view code = lines[line - 1];
    if (IndentOf(code) >= indent) continue;
    indent = IndentOf(code);
    if (!IsAmong(line, function.starts)) continue;
    const size_t at = code.find(function.name);
    if (at == std::string_view::npos)
      return indent > 0 ? "a closure in " + function.name : function.name;
    code.remove_prefix(at);
    return std::string(TakeWord(code, "(< "));
  }
  return function.name;
}

}  // namespace plumbline::harness::sampled
