#include "targets/inlining/stacks_case.h"

#include "support/format.h"
#include "support/json_value.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/planted/faulty_builder.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::targets::inlining {
namespace {

constexpr size_t kShownStacks = 12;

// Each Location in brackets: "2 x [main.a:3 main.b:7] [main.c:1]".
std::string DescribeStack(const std::vector<Location>& stack, uint64_t count) {
  std::string text = Format("{} x", count);
  for (const Location& location : stack) {
    text += Format(" [{:#x}", location.address);
    for (const auto& line : location.lines) {
      text += Format(" {} {}:{}", line.function, line.file, line.line);
    }
    text += "]";
  }
  return Excerpt(text, 600);
}

std::string FirstLacking(const Profile& profile, const Profile& other) {
  for (const auto& [stack, count] : profile.counts) {
    const auto found = other.counts.find(stack);
    if (found == other.counts.end() || found->second != count) {
      return DescribeStack(stack, count);
    }
  }
  std::string text = "nothing else";
  for (const auto& refusal : profile.refusals) {
    text += Format("; sample {} refused: {} at frame {}", refusal.stack,
                   refusal.kind, refusal.frame);
  }
  return text;
}

}  // namespace

std::string DescribeDifference(const Profile& got, const Profile& wanted) {
  return Format("got:    {}\nwanted: {}", FirstLacking(got, wanted),
                FirstLacking(wanted, got));
}

Verdict StacksCase::Check(std::string_view planted) const {
  if (expected_) {
    Symbols symbols = input_.symbols;
    for (auto& entry : symbols) entry.second.line.start_line = 0;
    const Profile model = oracle::inlining::Compress(symbols, input_.stacks);
    if (model != *expected_) {
      return Finding{"the model differs from the recorded answer",
                     DescribeDifference(model, *expected_)};
    }
  }
  for (const KnownFault& known : KnownFaults()) {
    if (known.id == planted) {
      return inlining::Check(input_, FaultyBuilder(known.fault));
    }
  }
  return CheckOurs(input_);
}

std::string StacksCase::Describe() const {
  std::string text = Format("{} and {}, leaf first; < marks an inlined frame\n",
                            Counted(input_.symbols.size(), "symbol"),
                            Counted(input_.stacks.size(), "stack"));
  for (size_t i = 0; i < std::min(input_.stacks.size(), kShownStacks); ++i) {
    std::string line = Format("{} x", input_.stacks[i].count);
    for (const uint64_t pc : input_.stacks[i].pcs) {
      const auto found = input_.symbols.find(pc);
      const bool known = found != input_.symbols.end();
      line += Format(" {}@{:#x}{}", known ? found->second.line.function : "?",
                     pc, known && found->second.parent ? "<" : "");
    }
    text += Excerpt(line, 600) + "\n";
  }
  return text;
}

Json StacksCase::ToRegression() const {
  return Json::object({{"input", ToJson(input_)},
                       {"expected", ToJson(oracle::inlining::Compress(
                                        input_.symbols, input_.stacks))}});
}

StacksCase StacksCase::FromRegression(const JsonView& file) {
  return StacksCase(ReadInput(file["input"]), ReadProfile(file["expected"]));
}

}  // namespace plumbline::targets::inlining
