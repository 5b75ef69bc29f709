#include "harness/probe/sampled/program.h"

#include <algorithm>

#include "support/error.h"
#include "support/format.h"
#include "support/json_value.h"
#include "support/read_text.h"

namespace plumbline::harness::sampled {
namespace {

constexpr const char* kRecord = "/program.json";
constexpr size_t kMostRecordBytes = size_t{1} << 20;
// Ours have under 100 stacks, of under 16 frames.
constexpr size_t kMostStacks = 1000;
constexpr size_t kDeepestStack = 64;

std::vector<int> Lines(const JsonView& json) {
  const auto lines = json.Integers<uint16_t>();
  if (lines.empty()) json.Fail("expected a line");
  return {lines.begin(), lines.end()};
}

bool SameLines(const std::string& path, const std::string& text) {
  return SplitLines(ReadText(path, kMostRecordBytes)) == SplitLines(text);
}

size_t IndentOf(std::string_view line) { return line.find_first_not_of(" \t"); }

}  // namespace

void SaveProgram(const Program& program, const std::string& folder) {
  const std::string source = folder + "/" + program.file;
  const std::string earlier =
      Exists(folder + kRecord) ? LoadProgram(folder).file : "";
  if (Exists(source) && earlier != program.file)
    throw InputError(Format("{} is there already; choose another folder",
                            Printable(source)));
  Json functions = Json::array();
  for (const Function& function : program.functions) {
    Json routes = Json::array();
    for (const Route& route : function.routes)
      routes.push_back({{"lines", route.lines}, {"callee", route.callee}});
    functions.push_back({{"name", function.name},
                         {"starts", function.starts},
                         {"ends", function.ends},
                         {"always_inlined", function.always_inlined},
                         {"construct", function.construct},
                         {"routes", routes}});
  }
  MakeDirectories(folder);
  WriteFileAtomically(source, program.text);
  WriteFileAtomically(folder + kRecord, Dump({{"version", 3},
                                              {"check", program.check},
                                              {"language", program.language},
                                              {"seed", program.seed},
                                              {"build", program.build},
                                              {"run", program.run},
                                              {"file", program.file},
                                              {"advice", program.advice},
                                              {"functions", functions},
                                              {"text", program.text}}));
}

Program LoadProgram(const std::string& folder) {
  const JsonView json =
      ParseJson(ReadText(folder + kRecord, kMostRecordBytes), folder + kRecord);
  json.RequireVersion(3);
  Program program = {
      json["language"].String(),       json["seed"].Integer<uint64_t>(),
      BaseName(json["file"].String()), json["text"].String(),
      json["build"].Strings(),         json["run"].Strings(),
      json["advice"].String()};
  json.Read("check", program.check);
  if (!IsAmong(program.check, Split("stacks time heap", " ")))
    json["check"].Fail("expected stacks, time or heap");
  // In version 1, Python before 3.10 left it out.
  if (json["version"].Integer<int>() == 1) program.may_skip = "throw";
  // Of each function: its stacks, and their depth.
  std::vector<std::pair<size_t, size_t>> sizes;
  for (const JsonView& each : json["functions"].Items()) {
    Function function = {each["name"].String(), Lines(each["starts"]),
                         Lines(each["ends"]), each["always_inlined"].Bool(),
                         each["construct"].String()};
    auto [stacks, depth] = std::pair<size_t, size_t>(1, 1);
    for (const JsonView& route : each["routes"].Items()) {
      const int callee =
          route["callee"].Integer<int>(static_cast<int>(sizes.size()) - 1);
      function.routes.push_back({Lines(route["lines"]), callee});
      stacks += callee < 0 ? 1 : sizes[callee].first;
      depth = std::max(depth, function.routes.back().lines.size() +
                                  (callee < 0 ? 0 : sizes[callee].second));
    }
    if (stacks > kMostStacks || depth > kDeepestStack)
      each.Fail("it has too many stacks, or too deep a one");
    sizes.emplace_back(stacks, depth);
    program.functions.push_back(std::move(function));
  }
  if (program.functions.empty()) json["functions"].Fail("expected a function");
  const std::string source = folder + "/" + program.file;
  if (Exists(source) && !SameLines(source, program.text))
    throw InputError(Format(
        "{} was changed after it was written, so its lines are not known",
        Printable(source)));
  return program;
}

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
