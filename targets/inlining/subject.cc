#include "targets/engine/subject.h"

#include "oracles/inlining/generator.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"
#include "targets/inlining/suite.h"

namespace plumbline::targets::inlining {
namespace {

constexpr size_t kShownStacks = 12;

// Symbols, and the stacks to compress.
class StacksCase final : public HasStacks {
 public:
  // `expected` was recorded, and has no start lines.
  explicit StacksCase(Input input, std::optional<Profile> expected = {})
      : input_(std::move(input)), expected_(std::move(expected)) {}

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    if (expected_) {
      Symbols symbols = input_.symbols;
      for (auto& entry : symbols) entry.second.line.start_line = 0;
      const Profile model = Compress(symbols, input_.stacks);
      if (model != *expected_) {
        return Finding{"the model differs from the recorded answer",
                       DescribeDifference(model, *expected_)};
      }
    }
    if (planted.empty()) return CheckOurs(input_, laws);
    return inlining::Check(input_, FaultyBuilder(PlantingOf(planted)), laws);
  }

  [[nodiscard]] std::string Describe() const override {
    std::string text =
        Format("{} and {}, leaf first; < marks an inlined frame\n",
               Counted(input_.symbols.size(), "symbol"),
               Counted(input_.stacks.size(), "stack"));
    for (size_t i = 0; i < std::min(input_.stacks.size(), kShownStacks); ++i) {
      std::string line = Format("{} x", input_.stacks[i].count);
      for (const uint64_t pc : input_.stacks[i].pcs) {
        const auto found = input_.symbols.find(pc);
        const bool known = found != input_.symbols.end();
        line += Format(" {}@{:#x}{}", known ? found->second.line.function : "?",
                       pc, known && found->second.parent ? "<" : "");
        if (known)
          line += Format(" {}:{}", found->second.line.file,
                         found->second.line.line);
        if (known && found->second.wrapper) line += " (wrapper)";
        if (known && found->second.exit) line += " (exit)";
      }
      text += Excerpt(line, 600);
      if (line.size() > 600)
        text += Format(" ({})", Counted(input_.stacks[i].pcs.size(), "PC"));
      text += "\n";
    }
    return text;
  }

  [[nodiscard]] Json ToRegression() const override {
    return {{"input", ToJson(input_)},
            {"expected", ToJson(Compress(input_.symbols, input_.stacks))}};
  }

  [[nodiscard]] const Input& input() const override { return input_; }

 private:
  Input input_;
  std::optional<Profile> expected_;
};

template <auto kGenerate>
std::unique_ptr<Case> Generated(ByteView input) {
  return std::make_unique<StacksCase>(kGenerate(oracle::Choices(input)));
}

Subject MakeSubject() {
  namespace model = oracle::inlining;
  Subject subject{"inlining"};
  subject.targets = {
      {"inlining_raw", Generated<model::GenerateAnything>, {}, 192},
      {"inlining_structured",
       Generated<model::GenerateProgram>,
       {0, model::kRecordSize},
       192}};
  subject.planted = PlantedBugs();
  subject.suite = std::make_shared<Suite>(MakeSuite());
  subject.kit_target = "inlining_structured";
  subject.load_regression = [](const JsonView& file) {
    return std::make_unique<StacksCase>(ReadInput(file["input"]),
                                        ReadProfile(file["expected"]));
  };
  return subject;
}

}  // namespace

CasePtr CaseOf(Input input) {
  return std::make_shared<StacksCase>(std::move(input));
}

extern const Registered<Subject> kSubject(MakeSubject());
}  // namespace plumbline::targets::inlining
