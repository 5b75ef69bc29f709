#include <map>

#include "oracles/inlining/generator.h"
#include "support/files.h"
#include "targets/engine/property.h"
#include "targets/engine/regression.h"
#include "targets/inlining/ours.h"
#include "targets/inlining/stacks_json.h"

namespace plumbline::targets::inlining {
namespace {

namespace decoder = plumbline::inlining;
using Pcs = std::vector<uint64_t>;

Input DrawProgram() {
  return oracle::inlining::GenerateProgram(oracle::Choices(DrawBytes()));
}

Input DrawInput() {
  if (*rc::gen::arbitrary<bool>()) return DrawProgram();
  return oracle::inlining::GenerateAnything(oracle::Choices(DrawBytes()));
}

void Shuffle(std::vector<Stack>& stacks, oracle::Random& random) {
  for (size_t i = stacks.size(); i > 1; --i) {
    std::swap(stacks[i - 1], stacks[random.Below(i)]);
  }
}

RC_GTEST_PROP(Inlining, EqualsTheModelIsIdempotentAndConservesFrames, ()) {
  RC_ASSERT(Said(Check(DrawInput(), CompressWithOurs)) == "ok");
}

RC_GTEST_PROP(Inlining, IgnoresOrderAndBatches, (uint64_t seed)) {
  Input input = DrawProgram();
  TableSymbolizer symbolizer(input.symbols);
  const decoder::Profile first = Build(symbolizer, input.stacks).profile;
  oracle::Random random(seed);
  Shuffle(input.stacks, random);
  decoder::Builder builder(symbolizer);
  for (const Stack& stack : input.stacks) {
    const uint64_t part = random.Below(stack.count + 1);
    RC_ASSERT(!builder.Add(stack.pcs, part));
    RC_ASSERT(!builder.Build().samples.empty());
    RC_ASSERT(!builder.Add(stack.pcs, stack.count - part));
  }
  RC_ASSERT(builder.Build() == first);
}

// Otherwise a planted bug might be caught for some fault other than its own.
RC_GTEST_PROP(Inlining, PlantedBuilderIsRightWithNoFault, ()) {
  RC_ASSERT(Said(Check(DrawProgram(), FaultyBuilder({}))) == "ok");
}

TEST(Inlining, RecordedCasesGiveOneProfileInAnyOrder) {
  std::vector<std::string> paths =
      ListFiles(PLUMBLINE_SOURCE_DIR "/regressions/inlining");
  paths.emplace_back(PLUMBLINE_SOURCE_DIR
                     "/corpus/inlining/vectors/large_cpu.json");
  ASSERT_GE(paths.size(), 15U);
  oracle::Random random(50996);
  for (const std::string& path : paths) {
    EXPECT_EQ(Said(LoadRegression(path).input->Check("")), "ok") << path;
    Input input = ReadInput(LoadJson(path));
    TableSymbolizer symbolizer(input.symbols);
    const Built first = Build(symbolizer, input.stacks);
    if (!first.refusals.empty()) continue;
    for (int i = 0; i < (input.stacks.size() > 100 ? 3 : 60); ++i) {
      Shuffle(input.stacks, random);
      ASSERT_TRUE(Build(symbolizer, input.stacks).profile == first.profile)
          << path;
    }
  }
}

TEST(Inlining, RecordedCasesCatchTheFaultsTheyWereRecordedFor) {
  const std::map<std::string, std::string> faults = {
      {"go50996_go117", "cached_mark_splits"},
      {"mark_as_leaf", "cached_mark_splits"},
      {"recursion", "recursion_duplicated"},
      {"truncated", "cut_group_cached"},
      {"wrapper_recursion_panic", "wrapper_recursion_merged"},
      {"inlined_self_recursion", "self_inlining_split"},
      {"line_directive", "function_keyed_by_name"},
      {"constructed_unexpanded_leaf", "unexpanded_leaf"}};
  for (const auto& [name, fault] : faults) {
    const std::string folder = PLUMBLINE_SOURCE_DIR "/regressions/inlining/";
    EXPECT_TRUE(LoadRegression(folder + name + ".json").input->Check(fault))
        << name;
  }
}

// Callers name only the fields that they have, and pprof takes 0 for "none".
TEST(Inlining, AFieldThatIsLeftOutIsZero) {
  EXPECT_EQ(decoder::Site{}, (decoder::Site{0, 0}));
  EXPECT_EQ(decoder::Function{}, (decoder::Function{"", "", 0}));
  EXPECT_EQ(decoder::Line{}, (decoder::Line{0, 0}));
  EXPECT_EQ(decoder::Location{}, (decoder::Location{0, 0, {}}));
  EXPECT_EQ(decoder::Sample{}, (decoder::Sample{{}, 0}));
  const decoder::Symbol symbol;
  EXPECT_EQ(
      std::tuple(symbol.line, symbol.start_line, symbol.wrapper, symbol.exit),
      std::tuple(0, 0, false, false));
}

TEST(Inlining, RefusalsLeaveTheBuilderAsItWas) {
  Symbols symbols = {{1, {{"kept"}}}, {2, {{"new"}}}, {3, {{"loop"}, 3}}};
  for (uint64_t pc = 100; pc <= 100 + decoder::kMaxInlineDepth; ++pc) {
    symbols[pc] = {{"deep"}, pc + 1};
  }
  TableSymbolizer symbolizer(symbols);
  decoder::Builder builder(symbolizer);
  ASSERT_FALSE(builder.Add(Pcs{1}, decoder::kMaxCount));
  const decoder::Profile before = builder.Build();

  using Kind = decoder::ErrorKind;
  EXPECT_EQ(builder.Add(Pcs{2, 3}, 1), (decoder::Error{Kind::kParentCycle, 1}));
  EXPECT_EQ(builder.Add(Pcs{2, 2, 100}, 1),
            (decoder::Error{Kind::kChainTooDeep, 2}));
  EXPECT_EQ(builder.Add(Pcs{1}, 1), decoder::Error{Kind::kCountOverflow});
  EXPECT_EQ(builder.Add(Pcs{2}, UINT64_MAX),
            decoder::Error{Kind::kCountOverflow});
  EXPECT_TRUE(builder.Build() == before);

  EXPECT_FALSE(builder.Add(Pcs{101}, 1));
  EXPECT_EQ(builder.Build().locations.back().lines.size(),
            decoder::kMaxInlineDepth);
}

TEST(Inlining, CodeLoadedAtTheSameAddressGetsItsOwnLocation) {
  struct Reloading : decoder::Symbolizer {
    std::optional<decoder::Symbol> Symbolize(decoder::Site /*site*/) override {
      return decoder::Symbol{mapping == 1 ? "old" : "new"};
    }
    uint64_t MappingOf(uint64_t /*pc*/) override { return mapping; }
    uint64_t mapping = 1;
  } symbolizer;
  decoder::Builder builder(symbolizer);
  ASSERT_FALSE(builder.Add(Pcs{0x11}, 1));
  symbolizer.mapping = 2;
  ASSERT_FALSE(builder.Add(Pcs{0x11}, 1));
  const decoder::Profile wanted{{{"new"}, {"old"}},
                                {{1, 0x10, {{1, 0}}}, {2, 0x10, {{0, 0}}}},
                                {{{0}, 1}, {{1}, 1}}};
  EXPECT_TRUE(builder.Build() == wanted);
}

}  // namespace
}  // namespace plumbline::targets::inlining
