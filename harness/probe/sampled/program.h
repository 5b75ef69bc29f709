// A generated program whose every possible stack is known.
#ifndef HARNESS_PROBE_SAMPLED_PROGRAM_H_
#define HARNESS_PROBE_SAMPLED_PROGRAM_H_

#include <cstdint>
#include <string>
#include <vector>

namespace plumbline::harness::sampled {

/// Every function's name is this and 8 letters. The closures and helpers in a
/// function have names that hold its own, and count as it.
inline constexpr std::string_view kNamePrefix = "fn_";
inline constexpr size_t kNameSize = kNamePrefix.size() + 8;

/// One way through a function: the line of each of its frames, outermost first.
struct Route {
  std::vector<int> lines;
  int callee = -1;  ///< An earlier function, or none.
};

struct Function {
  std::string name;
  std::vector<int> starts;  ///< Its first line, and those of what it holds.
  std::vector<int> ends;    ///< The same for last lines. Its own is the last.
  bool always_inlined = false;
  std::string
      construct;  ///< Set in the first function of that construct's branch.
  std::vector<Route> routes;
};

struct Program {
  std::string language;
  uint64_t seed = 0;
  std::string file;
  std::string text;
  std::vector<std::string> build;
  std::vector<std::string> run;
  std::string advice;               ///< For a report that has a fault.
  std::vector<Function> functions;  ///< The root is the last.
  std::string may_skip;  ///< A construct that does not run everywhere.
  /// For "time" and "heap", each function is a part, named by its `construct`.
  std::string check = "stacks";
};

enum class Work : uint8_t { kNone, kAllocation, kLoop };

/// What the source says beyond its calls. The program must outlive it.
struct Outline {
  explicit Outline(const Program& program);

  [[nodiscard]] Work WorkAt(int64_t line) const;
  /// The first line of its loop, or else of itself.
  [[nodiscard]] int LoopOf(const Function& function) const;
  /// The function's, or that of the helper or closure in it that has the line.
  [[nodiscard]] std::string NameAt(const Function& function,
                                   int64_t line) const;

  std::vector<std::string_view> lines;
  std::vector<Work> work;

  // The lines of the calls that lead to the root; 0 if there is no such caller.
  int top_level_call = 0;
  int main_call = 0;
};

/// Writes the source and program.json. It replaces only an earlier program.
void SaveProgram(const Program& program, const std::string& folder);

/// Throws InputError if program.json is damaged, or the source was edited.
Program LoadProgram(const std::string& folder);

std::vector<std::string> Languages();

enum class Size : uint8_t {
  kWhole,
  kNarrow,    ///< One function in each layer.
  kSmallest,  ///< That, and no layer of plain calls.
};

/// With only those constructs, unless there are none.
Program Generate(const std::string& language, uint64_t seed,
                 const std::vector<std::string>& constructs = {},
                 Size size = Size::kWhole);

}  // namespace plumbline::harness::sampled

#endif  // HARNESS_PROBE_SAMPLED_PROGRAM_H_
