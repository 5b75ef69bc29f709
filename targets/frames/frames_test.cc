#include <elf.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <map>
#include <set>

#include "decoders/frames/chains.h"
#include "plumbline/frames_core.h"
#include "support/error.h"
#include "support/files.h"
#include "support/json_value.h"
#include "targets/engine/property.h"
#include "targets/engine/subject.h"
#include "targets/frames/checks.h"

namespace plumbline::targets::frames {
namespace {

using decoder::Snapshot;

Bytes ShippedFile(const std::string& build) {
  const std::string file = ReadFile(
      PLUMBLINE_SOURCE_DIR "/corpus/frames/seeds/frames_snapshot/recorded-" +
      build);
  return {file.begin(), file.end()};
}

Snapshot Shipped(const std::string& build) {
  std::string why_not;
  return decoder::ParseSnapshot(ShippedFile(build), why_not).value();
}

std::string WhyRefused(const Snapshot& snapshot) {
  decoder::Replay memory(snapshot);
  std::string why_not;
  return decoder::LayoutOf(memory, snapshot.runtime, why_not) ? "accepted"
                                                              : why_not;
}

void Publish(Snapshot& snapshot, decoder::Offset place, uint64_t value) {
  const auto* layout = decoder::FindLayout(snapshot.runtime.python,
                                           snapshot.runtime.free_threaded);
  Bytes& offsets =
      snapshot.reads.at({snapshot.runtime.address,
                         static_cast<uint32_t>(layout->published.size)})[0];
  std::memcpy(&offsets.at(place), &value, sizeof value);
}

std::string Fuzz(std::string_view target, const Bytes& input) {
  return Said(FindTarget(target).target->decode(input)->Check(""));
}

RC_GTEST_PROP(Frames, WalksTroubledHeaps, ()) {
  RC_ASSERT(Fuzz("frames_heap", DrawBytes()) == "ok");
}

RC_GTEST_PROP(Frames, MergesEachFrameOnceOrReportsAMismatch, ()) {
  RC_ASSERT(Fuzz("frames_merge", DrawBytes()) == "ok");
}

RC_GTEST_PROP(Frames, ReadsWhatACoreWasMadeFrom, ()) {
  RC_ASSERT(Fuzz("frames_core_structured", DrawBytes()) == "ok");
}

TEST(Frames, RefusesACoreWhoseSegmentsOverlap) {
  struct {
    Elf64_Ehdr header{{0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB}, ET_CORE};
    Elf64_Phdr low{.p_type = PT_LOAD, .p_vaddr = 0x1000, .p_filesz = 16};
    Elf64_Phdr high{.p_type = PT_LOAD, .p_vaddr = 0x100f, .p_filesz = 16};
  } core;
  core.header.e_phoff = sizeof core.header;
  core.header.e_phnum = 2;
  const auto file = std::bit_cast<std::array<uint8_t, sizeof core>>(core);
  std::string why_not;
  EXPECT_FALSE(decoder::CoreImage::Parse(file, why_not));
  EXPECT_EQ(why_not, "the core is damaged: its address ranges overlap");
}

RC_GTEST_PROP(Frames, SurvivesMutatedSnapshots, (uint64_t seed)) {
  oracle::Random random(seed);
  Bytes file =
      ShippedFile(model::BuildNames()[random.Below(model::kBuildCount)]);
  for (int i = 0; i < 4; ++i) file[random.Below(file.size())] ^= 1 << i;
  RC_ASSERT(Fuzz("frames_snapshot", file) == "ok");
}

TEST(Frames, ASavedCaseGetsTheSameVerdicts) {
  oracle::Random random(635);
  const Subject& subject = FindSubject("frames");
  for (const Target& target : subject.targets) {
    for (const PlantedBug& bug : subject.planted) {
      const std::unique_ptr<Case> input = target.decode(random.Bytes(100));
      const JsonView file = ParseJson(Dump(input->ToRegression()), "saved");
      const std::unique_ptr<Case> saved = subject.load_regression(file);
      EXPECT_EQ(Said(saved->Check(bug.name)), Said(input->Check(bug.name)));
      EXPECT_EQ(saved->Describe(), input->Describe());
    }
  }
}

TEST(Frames, WalksTenThousandFramesOnEveryBuild) {
  for (size_t build = 0; build < model::kBuildCount; ++build) {
    const model::Process process = model::DeepProcess(build, 10'000);
    const Recording deep = {ToSnapshot(LayOut(process), RuntimeOf(process)),
                            StacksOf(process)};
    EXPECT_EQ(Said(CheckInput(deep, {})), "ok");
  }
}

// The old value may be any frame that the same C stack once ran.
TEST(Frames, RefusesANewCFrameThatHoldsAnOlderFrame) {
  for (const size_t build : {1, 2}) {
    model::Process process = model::DeepProcess(build, 3);
    process.interpreters[0].threads[0].calls[0].from_c = true;
    model::Heap heap = LayOut(process);
    const auto word = [&](uint64_t object, const model::Row& field) {
      uint64_t value = 0;
      EXPECT_TRUE(heap.Read(object + field[build],
                            {reinterpret_cast<uint8_t*>(&value), 8}));
      return value;
    };
    const uint64_t cframe =
        word(word(word(model::Heap::kRuntime, model::kRuntimeInterpreters),
                  model::kInterpreterThreads),
             model::kThreadCframe);
    const uint64_t caller =
        word(word(cframe, model::kCframePrevious), model::kCframeFrame);
    heap.Put(cframe, model::kCframeFrame[build],
             word(caller, model::kFramePrevious));
    const Snapshot snapshot = ToSnapshot(heap, RuntimeOf(process));
    decoder::Replay memory(snapshot);
    Sampler sampler({}, snapshot.runtime, memory);
    EXPECT_EQ(ToStacks(sampler.Take(memory)).threads.at(0).fault,
              "half_linked");
  }
}

TEST(Frames, OnlyTheLeafsInstructionMayDifferBetweenTwoReadings) {
  using decoder::Chain;
  const Chain first = {.thread_id = 1, .links = {{1, 2, 3}, {4, 5, 6}}};
  const auto same_after = [&](void (*change)(Chain&)) {
    Chain second = first;
    change(second);
    return SameCalls(first, second);
  };
  EXPECT_TRUE(same_after([](Chain& c) { ++c.links[0].instruction; }));
  EXPECT_FALSE(same_after([](Chain& c) { ++c.links[1].instruction; }));
  EXPECT_FALSE(same_after([](Chain& c) { ++c.links[0].code; }));
  EXPECT_FALSE(same_after([](Chain& c) { ++c.thread_id; }));
  EXPECT_FALSE(same_after([](Chain& c) { c.links.emplace_back(); }));
  EXPECT_FALSE(same_after([](Chain& c) { c.links.pop_back(); }));
  EXPECT_FALSE(same_after([](Chain& c) { c.fault.emplace(); }));
}

TEST(Frames, ANewBuildChangesNoStoredInputAndCanBeNamed) {
  std::vector<std::string> builds(model::BuildNames().begin(),
                                  model::BuildNames().end());
  builds.insert(builds.begin() + 3, "3.16t");
  const auto chosen = [&](const std::string& input) {
    oracle::Choices choices(AsBytes(input));
    const std::string& build = builds.at(model::ChooseBuild(choices, builds));
    return build + " " + std::string(AsText(choices.Take()));
  };
  const auto first = Split("3.10 3.11 3.12 3.13 3.13t 3.14 3.14t 3.15", " ");
  for (int byte = 0; byte < 256; ++byte) {
    EXPECT_EQ(chosen({static_cast<char>(byte), 'x'}),
              std::string(first[byte % 8]) + " x");
  }
  EXPECT_EQ(chosen("build=3.16t;x"), "3.16t x");
}

TEST(Frames, EveryBuildHasASeed) {
  for (const std::string target : {"frames_heap", "frames_merge"}) {
    std::set<size_t> builds;
    for (const std::string& path :
         ListFiles(PLUMBLINE_SOURCE_DIR "/corpus/frames/seeds/" + target)) {
      const std::string seed = ReadFile(path);
      oracle::Choices choices(AsBytes(seed));
      builds.insert(model::ChooseBuild(choices));
    }
    EXPECT_EQ(builds.size(), model::kBuildCount) << target;
  }
}

TEST(Frames, EveryFaultHasADescription) {
  using decoder::FaultKind;
  for (int kind = 0; kind <= static_cast<int>(FaultKind::kHalfLinked); ++kind) {
    EXPECT_STRNE(Describe(static_cast<FaultKind>(kind)), "");
  }
}

TEST(Frames, RefusesAnUnknownBuildByName) {
  Snapshot snapshot;
  snapshot.runtime.python = 316;
  EXPECT_EQ(WhyRefused(snapshot),
            "Python 3.16 is not supported; the known builds are 3.10, 3.11, "
            "3.12, 3.13, 3.13t, 3.14, 3.14t, 3.15");
}

TEST(Frames, EachLayoutIsWhatItsInterpretersHeadersSaid) {
  EXPECT_EQ(std::system("python3 -B '" PLUMBLINE_SOURCE_DIR
                        "/oracles/frames/generate_layouts.py'"),
            0);
}

// `_Py_DebugOffsets` is all 64-bit words, and the snapshots hold real ones.
TEST(Frames, EachPublishedOffsetIsAWordThatIsHeeded) {
  using Places =
      std::array<decoder::Offset,
                 sizeof(decoder::Layout::Published) / sizeof(decoder::Offset)>;
  for (const decoder::Layout& layout : decoder::Layouts()) {
    if (layout.python < 313) continue;
    const std::string build =
        decoder::BuildName(layout.python, layout.free_threaded);
    const Snapshot real = Shipped(build);
    decoder::Replay memory(real);
    std::string why_not;
    const auto taken = LayoutOf(memory, real.runtime, why_not).value();
    EXPECT_EQ(layout.modules.in_interpreter, taken.modules.in_interpreter)
        << build;
    EXPECT_EQ(layout.gil.in_interpreter, taken.gil.in_interpreter) << build;
    const auto places = std::bit_cast<Places>(layout.published);
    for (const decoder::Offset place : std::span(places).subspan(1)) {
      if (place == decoder::kAbsent) continue;
      EXPECT_EQ(place % 8, 0) << build;
      Snapshot snapshot = real;
      Publish(snapshot, place, uint64_t{1} << 32);
      EXPECT_NE(WhyRefused(snapshot), "accepted") << build << " " << place;
    }
  }
}

TEST(Frames, TakesOverAThreadOffsetThatMoved) {
  Snapshot snapshot = Shipped("3.14");
  Publish(snapshot, decoder::FindLayout(314, false)->published.thread_id, 400);
  decoder::Replay memory(snapshot);
  std::string why_not;
  EXPECT_EQ(LayoutOf(memory, snapshot.runtime, why_not).value().thread.id, 400);
}

TEST(Frames, RefusesABetaButNotAReleaseCandidate) {
  Snapshot snapshot = Shipped("3.14");
  Publish(snapshot, 8, 0x030e00b4);
  EXPECT_EQ(WhyRefused(snapshot),
            "Python 3.14 is not supported in an alpha or beta release");
  Publish(snapshot, 8, 0x030e00c0);
  EXPECT_EQ(WhyRefused(snapshot), "accepted");
}

TEST(Frames, RefusesOffsetsThatItCannotTakeOver) {
  const auto& published = decoder::FindLayout(314, false)->published;
  for (const auto place : {published.frame_owner, published.thread_id}) {
    Snapshot snapshot = Shipped("3.14");
    Publish(snapshot, place, 5000);
    EXPECT_NE(WhyRefused(snapshot).find("differ from the known layout"),
              std::string::npos);
  }
}

// Of two evaluation frames that run one Python frame each, "P" in the result.
std::string MergedNames(const std::vector<std::string_view>& native) {
  const decoder::Thread thread = {
      .frames = {{.evaluation = 0}, {.evaluation = 1}}, .evaluations = 2};
  const auto merged = decoder::Merge(native, thread);
  std::string text;
  for (const auto& [python, index] :
       merged.value_or(std::vector<decoder::MergedFrame>()))
    text += python ? "P" : std::to_string(index);
  return text;
}

TEST(Frames, WalkRunningGivesTheCallersThatHeldStill) {
  struct Moving final : Memory {
    bool Read(uint64_t address, std::span<uint8_t> out) override {
      if (address == freed || !still.Read(address, out)) return false;
      if (address == frame && ++reads == 4) out[layout.frame.instruction] ^= 2;
      return true;
    }
    const decoder::Layout& layout = *decoder::FindLayout(312, false);
    Snapshot snapshot = Shipped("3.12");
    decoder::Replay still{snapshot};
    uint64_t freed = 0;
    uint64_t frame = 0;
    int reads = 0;
  } memory;
  decoder::Walker walker(memory.layout, memory.snapshot.runtime.address);
  const auto walk = [&] { return walker.WalkRunning(memory).threads.back(); };
  const decoder::Thread whole = walk();
  ASSERT_TRUE(whole.frames.size() > 2 && !whole.fault && !whole.callers_only);
  memory.freed = whole.frames[0].code;
  EXPECT_EQ(walk().frames.at(0).code, whole.frames[1].code);
  // The root runs on, but only the fourth reading shows that.
  memory.frame = whole.root;
  const decoder::Thread torn = walk();
  EXPECT_TRUE(torn.fault && torn.callers_only);
  EXPECT_EQ(torn.frames.size(), 1U);
  EXPECT_FALSE(walker.Walk(memory).threads.back().callers_only);
}

TEST(Frames, KeepsANameOnlyForTheSameVersionOfItsCode) {
  Snapshot snapshot = Shipped("3.12");
  const decoder::Layout& layout = *decoder::FindLayout(312, false);
  decoder::Walker walker(layout, snapshot.runtime.address);
  const auto find = [&](std::string_view function) -> uint64_t {
    decoder::Replay memory(snapshot);
    for (const decoder::Thread& thread : walker.Walk(memory).threads) {
      for (const decoder::Frame& frame : thread.frames) {
        if (frame.function == function) return frame.code;
      }
    }
    return 0;
  };
  const uint64_t code = find("root");
  ASSERT_NE(code, 0U);
  for (auto& [range, values] : snapshot.reads) {
    if (AsText(values[0]) == "root") values[0][0] = 'b';
  }
  EXPECT_EQ(find("root"), code);
  for (auto& [range, values] : snapshot.reads) {
    if (range.address == code) ++values[0].at(layout.code.version);
  }
  EXPECT_EQ(find("boot"), code);
}

TEST(Frames, MergesTailCallsAndGreenlets) {
  constexpr const char* kEval = "_PyEval_EvalFrameDefault";
  EXPECT_EQ(MergedNames({"_TAIL_CALL_CALL", kEval, "f",
                         "_TAIL_CALL_SEND.llvm.1", "main"}),
            "P2P4");
  EXPECT_EQ(MergedNames({"_TAIL_CALL_error", "_TAIL_CALL_CALL", kEval, kEval}),
            "PP");
  EXPECT_EQ(MergedNames({kEval, "green_switch", kEval, "_greenlet.abi3.so", "f",
                         kEval}),
            "P1P3");
  EXPECT_EQ(MergedNames({kEval, kEval, "f", kEval, "g_initialstub"}), "");
}

TEST(Json, KeepsLoneSurrogates) {
  const std::string text =
      R"(["a\udce9\\udce9", "\ud83d\ude00\ud83d", "\ufdd0"])";
  const JsonView json = ParseJson(text, "names");
  const std::vector<JsonView> names = json.Items();
  EXPECT_EQ(names[0].String(), "a\xed\xb3\xa9\\udce9");
  EXPECT_EQ(names[1].String(), "\xf0\x9f\x98\x80\xed\xa0\xbd");
  EXPECT_EQ(names[2].String(), "\xef\xb7\x90");
}

TEST(Json, AnErrorNamesItsPlace) {
  for (const auto& [text, place] : std::map<std::string, std::string>{
           {R"(["\ud800\ud800" x])", "column 17:"},
           {"[1, 1e400]", "before byte 9:"},
           {{"{}\0{}", 5}, "byte 2 is a NUL"}}) {
    EXPECT_THAT([json = text] { ParseJson(json, "a"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(place)));
  }
}

}  // namespace
}  // namespace plumbline::targets::frames
