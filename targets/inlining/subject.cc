#include "targets/engine/subject.h"

#include "oracles/inlining/generator.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"
#include "targets/inlining/suite.h"

namespace plumbline::targets::inlining {
namespace {

namespace generator = oracle::inlining;

constexpr size_t kShownStacks = 12;

std::string Shown(const Symbols& symbols, uint64_t pc) {
  if (!symbols.contains(pc)) return Format(" ?@{:#x}", pc);
  const auto& [at, parent, wrapper, exit] = symbols.at(pc);
  return Format(" {}@{:#x}{} {}:{}{}{}", at.function, pc, parent ? "<" : "",
                at.file, at.line, wrapper ? " (wrapper)" : "",
                exit ? " (exit)" : "");
}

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
      for (const uint64_t pc : input_.stacks[i].pcs)
        line += Shown(input_.symbols, pc);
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

std::unique_ptr<Case> LoadCase(const JsonView& file) {
  return std::make_unique<StacksCase>(ReadInput(file["input"]),
                                      ReadProfile(file["expected"]));
}

}  // namespace

CasePtr CaseOf(Input input) {
  return std::make_shared<StacksCase>(std::move(input));
}

extern const Registered<Subject> kSubject(
    {.name = "inlining",
     .targets =
         {{"inlining_raw", Generated<generator::GenerateAnything>, {}, 192},
          {"inlining_structured",
           Generated<generator::GenerateProgram>,
           {0, generator::kRecordSize},
           192}},
     .planted = PlantedBugs(),
     .load_regression = LoadCase,
     .suite = std::make_shared<Suite>(MakeSuite()),
     .kit_target = "inlining_structured"});

}  // namespace plumbline::targets::inlining
