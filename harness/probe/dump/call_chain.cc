#include "harness/probe/dump/call_chain.h"

#include <array>

#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness::dump {
namespace {

struct Construct {
  const char* name;
  int first_python;
  /// A function's body, or with `generated`, a Python expression for its text.
  std::string_view text;
  bool generated = false;
};

// Around the widths of line-table fields: 5 and 6 bits, a signed and an
// unsigned byte, and two varint bytes.
constexpr std::array kSizes = {1, 31, 64, 127, 128, 200, 256, 2100};

constexpr Construct kConstructs[] = {
    {"plain_call", 207, "{next}()"},
    {"argument_on_next_line", 207, "{next}(\n    1)"},
    {"arguments_on_many_lines", 207,
     "{next}(\n    1,\n    [2],\n    str(3),\n)"},
    {"call_as_argument", 207, "max(\n    1,\n    {next}(),\n    3)"},
    {"call_in_condition", 207,
     "if (_ is None or\n        {next}()):\n    pass"},
    {"loop_body", 207, "for i in 1, 2:\n    if i == 2:\n        {next}()"},
    {"loop_condition", 207,
     "i = 0\nwhile i == 0 or {next}():\n    i += 1\n    i += 1"},
    {"inside_except", 207,
     "try:\n    raise KeyError\nexcept KeyError as e:\n    {next}()"},
    {"after_except", 207,
     "try:\n    raise KeyError\nexcept KeyError as e:\n    pass\n{next}()\n"
     "x = 1\nx = 2"},
    {"inside_finally", 207, "try:\n    raise KeyError\nfinally:\n    {next}()"},
    {"inside_with", 207, "with open('/dev/null'):\n    {next}()"},
    {"after_with", 207, "with open('/dev/null'):\n    x = 1\n{next}()"},
    {"decorator", 207, "@{next}\ndef decorated():\n    pass"},
    {"decorated_function", 207,
     "same = lambda f: f\n@same\n@same\ndef inner():\n    {next}()\ninner()"},
    {"default_argument", 207,
     "def inner(a=1,\n          b={next}()):\n    pass"},
    {"list_comprehension", 207, "return [\n    {next}()\n    for i in [1]]"},
    {"generator_expression", 207,
     "return list(\n    i for i in [1]\n    if {next}())"},
    {"lambda", 207, "call = lambda: (\n    {next}())\ncall()"},
    {"class_body", 207, "class Body:\n    a = 1\n    b = {next}()"},
    {"f_string", 306, "return f'{1} {{next}()}'"},
    {"match_guard", 310,
     "match [1]:\n    case []:\n        pass\n    case [x] if {next}():\n"
     "        pass"},
    {"match_body", 310,
     "match 2:\n    case 1:\n        pass\n    case _:\n        {next}()"},
    {"except_star", 311,
     "try:\n    raise KeyError\nexcept* KeyError:\n    {next}()"},
    {"line_gap", 207, R"py(" x = 1" + "\n" * {size} + " {next}()")py", true},
    {"backward_gap", 207, R"py(" {next}(" + "\n" * {size} + " str(1))")py",
     true},
    {"after_long_line", 207,
     R"py(" x = [" + "_, " * {size} + "]\n {next}()\n x = 1")py", true},
    {"end_of_long_line", 207,
     R"py(" x = [" + "_, " * {size} + "{next}()]\n x = 1")py", true},
    {"large_function", 207, R"py(" x = 1\n" * {size} + " {next}()")py", true},
};

// Every other variant calls through C, which from 3.11 leaves the caller on
// another code unit. Small constructs also vary by the statements before them,
// which move each instruction within the table.
std::string Source(const Construct& construct, size_t variant) {
  std::string start;
  std::string text(construct.text);
  if (variant % 2 == 1) {
    start = "via_c = __import__('functools').partial({next})";
    text = ReplaceAll(text, "{next}", "via_c");
  }
  if (construct.generated) {
    return R"(head = "def {f}(*_):\n )" + start + "\\n\"\nbody = " +
           ReplaceAll(text, "{size}", std::to_string(kSizes[variant])) +
           "\neval(compile(head + body, 'made.py', 'exec'))\n";
  }
  if (!start.empty()) start += "\n";
  for (size_t i = 0; i < variant / 2; ++i) start += "x = str(1)\n";
  return "def {f}(*_):\n" + Indent(start + text, "    ");
}

}  // namespace

std::vector<Link> LinksFor(int python) {
  std::vector<Link> links;
  for (const Construct& construct : kConstructs) {
    if (python < construct.first_python) continue;
    for (size_t variant = 0; variant < kSizes.size(); ++variant) {
      links.push_back({construct.name, Source(construct, variant)});
    }
  }
  return links;
}

Scenario MakeChain(std::span<const Link> links) {
  std::string source;
  for (size_t i = 0; i < links.size(); ++i) {
    const std::string next =
        i + 1 < links.size() ? Format("f{}", i + 1) : "park";
    source += ReplaceAll(ReplaceAll(links[i].source, "{f}", Format("f{}", i)),
                         "{next}", next);
  }
  return {"chain", source + "f0()\n"};
}

std::vector<size_t> LinksOfFrames(const Frames& truth) {
  std::vector<size_t> links(truth.size());
  size_t link = 0;
  // Frames such as a lambda's belong to the function above them.
  for (size_t i = truth.size(); i-- > 0;) {
    const std::string_view name = truth[i].function;
    if (name.starts_with('f')) {
      link = ParseNumber<size_t>(name.substr(1)).value_or(link);
    }
    links[i] = link;
  }
  return links;
}

}  // namespace plumbline::harness::dump
