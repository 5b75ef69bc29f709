#include "plumbline/pclntab.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <regex>

#include "oracles/pclntab/generator.h"
#include "plumbline/plumbline_pclntab.h"
#include "support/format.h"
#include "targets/conformance/suite.h"
#include "targets/engine/property.h"
#include "targets/engine/regression.h"
#include "targets/pclntab/binary_case.h"
#include "targets/pclntab/planted/faulty_table.h"
#include "targets/pclntab/suite.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void*, size_t), void (*)(const volatile void*));

namespace plumbline::targets::pclntab {
namespace {

namespace decoder = plumbline::pclntab;
namespace model = oracle::pclntab;
using model::Program;

constexpr size_t kHeader = 64 + 4 * 56;  // Where `Link` puts the table.

Program DrawProgram() {
  const Bytes bytes = DrawBytes();
  Program program = model::Generate(oracle::Choices(bytes));
  if (*rc::gen::inRange(0, 4) == 0) program.release = 27;
  if (*rc::gen::arbitrary<bool>())
    program.version = "go1." + std::to_string(program.release) + ".5";
  return program;
}

RC_GTEST_PROP(GoTable, GivesWhatWasLinked, ()) {
  const Program program = DrawProgram();
  const Bytes file = Link(program);
  const Answers truth = program.Truth();
  RC_ASSERT(Said(CheckOurs(file, truth)) == "ok");
  RC_ASSERT(Said(Check(file, truth, OpenWithModel)) == "ok");
  RC_ASSERT(Said(Check(file, truth, FaultyTable(0))) == "ok");
  for (const Implementation& open : {FaultyTable(0), {OpenWithOurs}})
    RC_ASSERT(Said(Check(model::WithSections(file), truth, open)) == "ok");
}

TEST(GoTable, OrdinaryQuestionsHaveRealSizesAndInliningMayBeLeftOut) {
  const Suite suite = MakeSuite();
  const Solver flat = suite.solver({"no_inlined_frames"});
  size_t longest = 0;
  for (const Question& each :
       suite.questions(*suite.cases({PLUMBLINE_SOURCE_DIR, 1}).back())) {
    if (each.topic.damaged) continue;
    EXPECT_FALSE(each.contrived);
    const std::string reply = flat(each.request);
    EXPECT_FALSE(each.judge(reply, {{"--no-inlined-frames", ""}}));
    longest = std::max(longest, reply.find('\t') + 1);
  }
  EXPECT_GT(longest, 1024U);
}

TEST(GoTable, EachPlantedBugFailsTheRegressionOfItsName) {
  for (const PlantedBug& bug : PlantedBugs()) {
    const Regression file = LoadRegression(Format(
        "{}/regressions/pclntab/{}.json", PLUMBLINE_SOURCE_DIR, bug.name));
    EXPECT_NE(Said(file.input->Check(bug.name)), "ok") << bug.name;
  }
}

// `main.f` is inlined into `main.main`, at its first byte.
Program Small(int release, model::Pointers pointers = model::Pointers::kFixed) {
  return {.release = release,
          .pointers = pointers,
          .files = {"a.go"},
          .functions = {{{"main.main", 1},
                         {{1, 0, 2}, {3, 0, 9, 0}},
                         {{{"main.f", 8}, 0}},
                         2},
                        {{"runtime.deferreturn", 1, true}, {{}}}}};
}

TEST(GoTable, EveryCutAndChangedByteIsJudgedAsTheModelDoes) {
  Program newest = Small(27);
  newest.version = "go1.27.5";
  for (const Program& program :
       {Small(17, model::Pointers::kOnlyRelocated), Small(26), newest}) {
    const Bytes whole = Link(program);
    for (size_t at = 0; at < whole.size(); ++at) {
      Bytes changed = whole;
      changed[at] ^= static_cast<uint8_t>(1 << at % 7);
      for (const Bytes& file :
           {changed, Bytes(whole.data(), whole.data() + at)}) {
        ASSERT_EQ(Said(CheckOurs(file, AskModel(file), Laws(file))), "ok")
            << at;
      }
    }
  }
}

uint64_t WordAt(const Bytes& file, size_t at) {
  uint64_t word = 0;
  std::memcpy(&word, &file.at(at), sizeof word);
  return word;
}

// A file's sections, kinds of segment, and the words of `moduledata`, as far as
// `textsectmap`, that are in use.
std::set<std::string> FeaturesOf(const Bytes& file) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file.data());
  const auto* sections =
      reinterpret_cast<const Elf64_Shdr*>(&file[header.e_shoff]);
  const auto* segments =
      reinterpret_cast<const Elf64_Phdr*>(&file[header.e_phoff]);
  std::set<std::string> all;
  for (size_t i = 0; i < header.e_shnum; ++i) {
    all.insert(reinterpret_cast<const char*>(
        &file[sections[header.e_shstrndx].sh_offset + sections[i].sh_name]));
  }
  for (size_t i = 0; i < header.e_phnum; ++i) {
    if (segments[i].p_type <= PT_NOTE)
      all.insert(Format("segment {}", segments[i].p_type));
  }
  const auto at = model::Model(file).landmarks();
  const size_t words = at.release == 17   ? 40
                       : at.release == 18 ? 42
                       : at.release == 20 ? 44
                                          : 45;
  for (size_t i = 0; i < words; ++i) {
    const uint64_t address = at.data_address + 8 * i;
    const bool is_pointer = Contains(
        AsText(at.relocations), {reinterpret_cast<const char*>(&address), 8});
    if (is_pointer || WordAt(file, at.data.data() - file.data() + 8 * i) != 0)
      all.insert(Format("word {}{}", i, is_pointer ? ", relocated" : ""));
  }
  return all;
}

TEST(GoTable, GeneratedFilesHaveWhatRealOnesHave) {
  // Symbols, which a file may be stripped of, and what serves C or the loader.
  const std::regex left_out(
      R"(\.(symtab|strtab|dyn(sym|str)|hash|(note\.)?gnu\..*|note\.ABI-tag|comment|)"
      R"((rela\.|got\.)?plt|got|tbss|(init|fini)(_array)?|eh_frame.*|tm_clone_table|go\.fipsinfo))");
  const std::vector<CasePtr> programs = ShippedPrograms(PLUMBLINE_SOURCE_DIR);
  ASSERT_EQ(programs.size(), 3U);
  for (const CasePtr& each : programs) {
    const auto& real = static_cast<const BinaryCase&>(*each);
    EXPECT_EQ(Said(Check(real.file(), real.wanted(), OpenWithOurs)), "ok");
    const auto& [address, answer] = *real.wanted().begin();
    const model::Build build = model::BuildOf(real.file(), address);
    const auto at = model::Model(real.file()).landmarks();
    const auto name = static_cast<uint32_t>(WordAt(
        real.file(), build.record_offset + (build.release == 17 ? 8 : 4)));
    EXPECT_EQ(AsText(at.parts[0].subspan(name)).data(),
              answer.frames.back().function);
    Program program = Small(
        at.version,
        static_cast<model::Pointers>(build.lld + build.position_independent));
    program.c_code = build.c_first ? 32 : 0;
    const Bytes file = model::WithSections(Link(program));
    EXPECT_EQ(Said(CheckOurs(file, program.Truth())), "ok");
    std::set<std::string> wanted = FeaturesOf(real.file());
    std::erase_if(wanted, [&](const std::string& feature) {
      return std::regex_match(feature, left_out);
    });
    EXPECT_EQ(FeaturesOf(file), wanted) << program.release;
  }
}

TEST(GoTable, AnOldInlineRecordCountsFilesFromItsUnitsFirst) {
  Program program = Small(18);
  program.files.emplace_back("b.go");
  std::swap(program.functions[0], program.functions[1]);
  const Bytes file = Link(program);
  const size_t call = kHeader + WordAt(file, kHeader + 64) - 24;
  EXPECT_EQ(WordAt(file, call + 4), uint64_t{2} << 32 | 1) << "line 2 of a.go";
}

// "KIND at BYTE", from opening the file or from a lookup in the inlined call.
std::string FaultOf(const Bytes& file) {
  decoder::Table table;
  std::optional<decoder::Error> error = table.Open(file);
  if (!error) {
    const decoder::Chain chain = table.Lookup(0x401001, {});
    EXPECT_FALSE(chain.error && chain.depth > 0);
    error = chain.error;
  }
  return error ? Name(error->kind) + (" at " + std::to_string(error->byte))
               : "none";
}

TEST(GoTable, NamesEachFaultAndItsByte) {
  const Bytes good = Link(Small(26));
  const auto table = [&](size_t i) {
    return kHeader + WordAt(good, kHeader + 32 + 8 * i);
  };
  const size_t record = table(4) + good[table(4) + 4];
  const size_t lines = table(3) + good[record + 24];
  const size_t call = table(4) - 16;
  const size_t module = good.size() - size_t{41} * 8;
  const struct {
    size_t at;
    const char* hex;
    const char* kind;
    size_t byte;
  } cases[] = {
      {1, "00", "not_elf", 0},
      {18, "03", "unsupported", 18},
      {57, "01", "truncated", 32},
      {64 + 56 + 35, "01", "truncated", 64 + 56},
      {module, "00", "no_table", 0},
      {kHeader, "f2", "unsupported", kHeader},
      {kHeader + 6, "02", "unsupported", kHeader},
      {kHeader + 7, "04", "unsupported", kHeader},
      {kHeader + 9, "01", "out_of_bounds", kHeader + 8},
      {module + size_t{14} * 8 + 2, "01", "out_of_bounds", kHeader},
      {module + size_t{21} * 8, "ff", "unsupported", module + size_t{21} * 8},
      {table(4) + 8, "ff", "out_of_order", table(4) + 16},
      {table(4) + 6, "01", "out_of_bounds", table(4) + 4},
      {record + 29, "01", "out_of_bounds", record},
      {record + 25, "01", "out_of_bounds", record + 24},
      {record + 32, "02", "out_of_bounds", record + 32},
      {record + 44 + 24 + 2, "01", "out_of_bounds", record + 44 + 24},
      {lines, "8080808010", "bad_varint", lines + 4},
      {table(2), "7878787878787878", "missing_nul", table(2)},
      {call + 5, "01", "out_of_bounds", call + 4},
      {call + 8, "06", "bad_mark", call + 8},
      {call + 8, "02", "endless_chain", call}};
  EXPECT_EQ(FaultOf(good), "none");
  for (const auto& [at, hex, kind, byte] : cases) {
    Bytes file = good;
    const Bytes patch = *FromHex(hex);
    std::copy(patch.begin(), patch.end(), &file[at]);
    EXPECT_EQ(FaultOf(file), kind + (" at " + std::to_string(byte))) << at;
    EXPECT_EQ(Said(CheckOurs(file, AskModel(file))), "ok") << at;
  }
}

void ExpectUnsupported(const Bytes& file, size_t byte) {
  EXPECT_EQ(FaultOf(file), "unsupported at " + std::to_string(byte));
  EXPECT_EQ(model::Model(file).At(0).refusal, "unsupported");
}

TEST(GoTable, ALaterReleaseIsRefusedByItsVersionOrItsLayout) {
  Program program = Small(27);
  for (const char* version : {"go1.28rc1", "devel go1.28-1a2b", "go1.100.1"}) {
    program.version = version;
    const Bytes file = Link(program);
    ExpectUnsupported(file, AsText(file).find("go1."));
  }
  // One field more, or one fewer, anywhere between `etext` and `go:func.*`.
  for (const char* version : {"", "unknown", "go1.27-devel_1a2b"}) {
    program.version = version;
    const Bytes good = Link(program);
    ASSERT_EQ(FaultOf(good), "none");
    const size_t module = good.size() - size_t{44} * 8;
    for (size_t at = module + size_t{24} * 8; at + 8 < good.size(); at += 8) {
      SCOPED_TRACE((at - module) / 8);
      Bytes more = good;
      std::memmove(&more[at + 8], &good[at], good.size() - at - 8);
      ExpectUnsupported(more, module);
      Bytes fewer = good;
      std::memmove(&fewer[at], &good[at + 8], good.size() - at - 8);
      std::fill(fewer.end() - 8, fewer.end(), 0xff);
      ExpectUnsupported(fewer, module);
    }
  }
}

TEST(GoTable, AProgramWhoseRuntimeIsALibraryHasWrappers) {
  Program program = Small(26, model::Pointers::kAlsoRelocated);
  program.functions[0].name.start_line = 2;  // The linker then gives it id 0.
  program.functions[1].name.text = "main.(*T).M";
  Bytes file = Link(program);
  file[file.size() - 32] = 1;  // DT_NEEDED, in place of DT_RELAENT.
  for (const auto open : {OpenWithOurs, OpenWithOurIndex, OpenWithModel})
    EXPECT_EQ(Said(Check(file, program.Truth(), open)), "ok");
}

TEST(GoTable, PackedRelocationsAreNamedIfTheyHideTheTable) {
  for (const uint64_t tag : {0x60000011, 0x40000026}) {
    const auto packed = [&](model::Pointers pointers) {
      Bytes file = Link(Small(26, pointers));
      std::memcpy(&file[file.size() - 64], &tag, 8);  // In place of DT_RELA,
      file[file.size() - 48] = 9;                     // which has no size.
      return file;
    };
    const Bytes hidden = packed(model::Pointers::kOnlyRelocated);
    ExpectUnsupported(hidden, hidden.size() - 64);
    EXPECT_EQ(FaultOf(packed(model::Pointers::kAlsoRelocated)), "none");
  }
}

TEST(GoTable, AChainMayHold1024Frames) {
  for (const int depth : {1024, 1025}) {
    Program program = Small(26);
    model::Function& function = program.functions[0] = {{"main.main"}, {{}}};
    for (int32_t call = 0; call + 1 < depth; ++call) {
      function.calls.push_back({{"main.f"}, function.runs.size() - 1});
      function.runs.push_back({1, 0, 1, call});
    }
    const Bytes file = Link(program);
    const uint64_t address = program.Entries()[1] - 1;
    for (const auto open : {OpenWithOurs, OpenWithOurIndex, OpenWithModel}) {
      const Answer answer = open(file)(address);
      EXPECT_EQ(answer.frames.size(), depth == 1024 ? 1024U : 0U);
      EXPECT_EQ(answer.refusal, depth == 1024 ? "" : "malformed");
    }
  }
}

TEST(GoTable, TheIndexLeavesLongNamesAndCostlyTablesToThePlainLookup) {
  for (const size_t size : {32767, 32768, 70000}) {
    Program program = Small(26);
    program.files[0] = std::string(size, 'f');
    EXPECT_EQ(Said(Check(Link(program), program.Truth(), OpenWithOurIndex)),
              "ok");
    for (int32_t line = 0; line < 300; ++line)
      program.functions[0].runs.push_back({1, 0, line});
    const Answers all = program.Truth();
    const Answers ends = {*std::next(all.begin(), 3), *std::next(all.rbegin())};
    EXPECT_EQ(Said(Check(Link(program), ends, OpenWithOurIndex)), "ok");
  }
}

TEST(GoTable, ALookupAllocatesNothing) {
  if (__sanitizer_install_malloc_and_free_hooks == nullptr)
    GTEST_SKIP() << "this build has no sanitizer";
  const Bytes file = Link(Small(26));
  static size_t allocations = 0;
  __sanitizer_install_malloc_and_free_hooks(
      [](const volatile void*, size_t) { ++allocations; },
      [](const volatile void*) {});
  decoder::Table table;
  ASSERT_FALSE(table.Open(file));
  ASSERT_GT(allocations, 0U);
  plumbline_pclntab* in_c =
      plumbline_pclntab_open(file.data(), file.size(), nullptr);
  for (int pass = 0; pass < 2; ++pass) {
    const size_t before = allocations;
    std::array<decoder::Frame, 2> frames;
    std::array<plumbline_pclntab_frame, 2> c_frames{};
    const size_t depth =
        table.Lookup(0x401001, frames).depth +
        plumbline_pclntab_lookup(in_c, 0x401001, c_frames.data(), 2, nullptr);
    EXPECT_EQ(allocations, before);
    EXPECT_EQ(depth, 4U);
    table.BuildIndex();
    plumbline_pclntab_build_index(in_c);
  }
  plumbline_pclntab_close(in_c);
}

// No answer shows which of the two gave it.
TEST(GoTable, AnIndexedLookupReadsNoValueTable) {
  Bytes file = Link(Small(26));
  decoder::Table table;
  ASSERT_FALSE(table.Open(file));
  table.BuildIndex();
  std::fill(&file[kHeader + WordAt(file, kHeader + 56)], &file.back(), 0xff);
  for (const auto& [address, answer] : Small(26).Truth()) {
    EXPECT_EQ(table.Lookup(address, {}).depth, answer.frames.size()) << address;
  }
}

TEST(GoTable, VectorsHoldForOursAndForADecoderThatIsWrittenAnotherWay) {
  const auto all = LoadStoredVectors(PLUMBLINE_SOURCE_DIR, "pclntab");
  EXPECT_GE(all.size(), 10U);
  for (const CasePtr& each : all) {
    const auto& vector = static_cast<const BinaryCase&>(*each);
    EXPECT_EQ(Said(vector.Check("")), "ok");
    EXPECT_EQ(Said(Check(vector.file(), vector.wanted(), FaultyTable(0))),
              "ok");
  }
}

TEST(GoTable, VectorsCatchTheFaultsOfRealDecoders) {
  const std::pair<const char*, const char*> cases[] = {
      {"no_inlined_frames", "go1.19-stripped"},
      {"text_section_start", "go1.26-cgo"},
      {"zero_text_start", "go1.26-stripped"},
      {"relocations_ignored", "go1.25-lld"},
      {"quantum_ignored", "go1.26-arm64"},
      {"fixed_wrapper_id", "go1.22-stripped"}};
  for (const auto& [bug, name] : cases) {
    const Regression vector =
        LoadRegression(PLUMBLINE_SOURCE_DIR "/corpus/pclntab/vectors/" +
                       std::string(name) + ".json");
    EXPECT_TRUE(vector.input->Check(bug)) << bug;
  }
}

}  // namespace
}  // namespace plumbline::targets::pclntab
