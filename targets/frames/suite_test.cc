// What the suite's images hold, and which bugs its questions can show.
#include "targets/frames/suite.h"

#include <gmock/gmock.h>

#include "oracles/linetable/model.h"
#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/image.h"
#include "targets/frames/real_memory.h"

namespace plumbline::targets::frames {
namespace {

const Suite& TheSuite() { return *FindSubject("frames").suite; }

// Of the shipped cases, and of a few in which code is freed and made.
std::vector<Question> Questions(const std::string& build) {
  auto cases = TheSuite().cases({PLUMBLINE_SOURCE_DIR, 1, {build}});
  // Real memory is large, so a part of it.
  std::erase_if(cases, [n = 0](const CasePtr& each) mutable {
    return RealMemoryOf(*each) != nullptr && n++ % 5 != 0;
  });
  oracle::Random random(1);
  for (int i = 0; i < 12; ++i) {
    cases.push_back(
        FindTarget("frames_heap")
            .target->decode(AsBytes("build=" + build + ";\1" +
                                    std::string(AsText(random.Bytes(200))))));
  }
  std::vector<Question> all;
  for (const CasePtr& input : cases) Append(all, TheSuite().questions(*input));
  std::erase_if(all,
                [](const Question& each) { return each.topic.id == "deep"; });
  return all;
}

uint64_t Word(Pages& memory, uint64_t address, size_t size = 8) {
  uint64_t value = 0;
  EXPECT_TRUE(memory.Read(address, {reinterpret_cast<uint8_t*>(&value), size}));
  return value;
}

TEST(FramesSuite, ShimsAndCountersAreAsCPythonHasThem) {
  for (const size_t build : {2, 5, 7}) {
    for (const Question& each : Questions(model::BuildNames()[build])) {
      if (!each.ordinary() || each.request.words[0] != "frames") continue;
      std::set<uint64_t> generations;
      for (Moment& moment : ParseImage(each.request.files->front().bytes)) {
        const auto at = [&](uint64_t object, const model::Row& field) {
          return Word(moment.first, object + field[build]);
        };
        const uint64_t first = at(RuntimeOf(each.request).value().address,
                                  model::kRuntimeInterpreters);
        EXPECT_EQ(at(first, model::kInterpreterId) == 0,
                  at(first, model::kInterpreterNext) == 0);
        if (build == 5) {
          EXPECT_TRUE(
              generations.insert(Word(moment.first, first + 7992)).second);
        }
        const uint64_t thread = at(first, model::kInterpreterThreads);
        if (thread == 0) continue;
        for (uint64_t frame = build == 2 ? at(at(thread, model::kThreadCframe),
                                              model::kCframeFrame)
                                         : at(thread, model::kThreadFrame);
             frame != 0; frame = at(frame, model::kFramePrevious)) {
          const uint64_t code = at(frame, model::kFrameCode) & ~uint64_t{1};
          const bool shim = at(frame, model::kFrameOwner) % 256 >= 3;
          if (!shim) {
            // Only CPython's static code, which no model has, lacks a version.
            EXPECT_TRUE(at(code, model::kCodeVersion) << 32 != 0 ||
                        each.request.words[2] != "0x1000");
            continue;
          }
          EXPECT_EQ(at(frame, model::kFrameOwner) % 256, 3U);
          std::array<uint8_t, 6> text = {};
          std::ignore = moment.first.Read(
              build == 2
                  ? at(code, model::kCodeFile) + model::kStrAsciiData[build]
                  : at(at(code, model::kObjectType), model::kTypeName),
              text);
          EXPECT_EQ(AsText(text), build == 2 ? "<shim>" : "NoneTy");
        }
      }
    }
  }
}

// By kind of struct and offset: in how many instances that word is not 0. The
// offset -1 counts the instances.
using Census = std::map<std::pair<std::string, int>, size_t>;

void Count(const Question& question, size_t build, Census& census) {
  Pages memory = ParseImage(question.request.files->front().bytes)[0].first;
  const auto at = [&](uint64_t object, const model::Row& field) {
    return field[build] < 0 ? 0 : Word(memory, object + field[build]);
  };
  const auto count = [&](const char* kind, uint64_t object,
                         const model::Row& size) {
    ++census[{kind, -1}];
    for (int offset = 0; offset < size[build]; offset += 8)
      census[{kind, offset}] += Word(memory, object + offset) != 0;
  };
  Sampler sampler({}, RuntimeOf(question.request).value(), memory);
  for (const Thread& thread : sampler.Take(memory).threads) {
    if (thread.frames.empty()) continue;
    const uint64_t cframe = at(thread.state, model::kThreadCframe);
    const uint64_t leaf =
        at(thread.state, model::kThreadFrame) | at(cframe, model::kCframeFrame);
    if (thread.frames[0].code == (at(leaf, model::kFrameCode) & ~uint64_t{1})) {
      count("frame", leaf, model::kFrameSize);
      census[{"tagged frame", 0}] += at(leaf, model::kFrameCode) & 1;
    }
    for (const Frame& frame : thread.frames) {
      count("code", frame.code, model::kCodeSize);
      count("str", at(frame.code, model::kCodeName), model::kStrAsciiData);
      count("bytes", at(frame.code, model::kCodeLineTable), model::kBytesData);
    }
  }
}

TEST(FramesSuite, GeneratedObjectsHaveEachFieldThatAllRealOnesHave) {
  for (size_t build = 0; build < model::kBuildCount; ++build) {
    Census real;
    Census generated;
    for (const Question& each : Questions(model::BuildNames()[build])) {
      if (each.topic.damaged || each.request.words[0] != "frames") continue;
      Count(each, build, each.request.words[2] == "0x1000" ? generated : real);
    }
    ASSERT_GT((real[{"frame", -1}]), 5U);
    for (const auto& [field, count] : Census(real)) {
      const bool always = count > 0 && count == real[{field.first, -1}];
      EXPECT_TRUE(!always || generated[field] > 0)
          << model::BuildNames()[build] << ": " << field.first << " + "
          << field.second;
    }
    EXPECT_EQ((real[{"tagged frame", 0}] > 0),
              (generated[{"tagged frame", 0}] > 0))
        << build;
  }
}

// Each of these is right in a parked program.
TEST(FramesSuite, RealStepsShowEachWindowOfAFewInstructions) {
  for (const auto& [bug, build] : {std::pair{"new_frame_trusted", "3.11"},
                                   {"new_cframe_trusted", "3.12"},
                                   {"cut_stack_called_whole", "3.12"}}) {
    const auto recordings = ShippedRecordings(PLUMBLINE_SOURCE_DIR, build);
    const Bugs bugs = BugsOf({bug});
    const auto found =
        std::ranges::find_if(recordings, [&](const RealMemory& each) {
          return CheckInput(each, bugs).has_value();
        });
    ASSERT_NE(found, recordings.end()) << bug;
    EXPECT_THAT(found->notes.back(), testing::HasSubstr("lead to none")) << bug;
    const CasePtr saved = FindSubject("frames").load_regression(
        ParseJson(Dump(CaseOfRealMemory(*found)->ToRegression()), bug));
    EXPECT_TRUE(saved->Check(bug) && !saved->Check("")) << bug;
  }
}

TEST(FramesSuite, AStepPassesOnlyAsOneOfItsStacksOrARefusal) {
  const model::Place root = {"root", "a.py", 1};
  const model::Place leaf = {"leaf", "a.py", 7};
  const std::vector<model::Stacks> truths = {
      {{{1, {leaf, root}}}},
      {{{1, {{"new", "a.py", model::kAnyLine}, leaf, root}}}}};
  const auto cause = [&](const model::Stacks& found) {
    return CheckStep(found, truths).value_or(Finding{"none"}).cause;
  };
  EXPECT_EQ(cause({{{1, {leaf, root}}}}), "none");
  EXPECT_EQ(cause({{{1, {{"new", "a.py", 99}, leaf, root}}}}), "none");
  EXPECT_EQ(cause({{{1, {root}, "cut"}}}), "none");
  EXPECT_EQ(cause({{{1, {{"new", "a.py", 99}, root}}}}), "missing frame");
  EXPECT_EQ(cause({{{1, {{"leaf", "a.py", 6}, root}}}}), "wrong line");
  EXPECT_EQ(cause({{{1, {}}}}), "stack ends early");
  EXPECT_EQ(cause({}), "missing thread");
}

TEST(FramesSuite, AHabitFailsUnlessItIsDeclared) {
  const std::vector<Question> questions = Questions("3.14");
  for (const auto& [habit, option] :
       {std::pair{"first_interpreter_only", "--first-interpreter"},
        {"qualified_names", "--qualified-names"},
        {"native_thread_ids", "--native-thread-ids"},
        {"", "--spare-evaluation-frame"}}) {
    const Declared declared = {{option, ""}};
    size_t excused = 0;
    for (const Question& each : questions) {
      Request request = each.request;
      const bool spares = *habit == 0 && each.topic.id == "mismatch";
      // Merges without the last evaluation frame, but keeps its caller.
      const size_t count = spares ? NativeOf(request).size() : 0;
      if (spares)
        request.words[4].resize(
            request.words[4].rfind("_PyEval_EvalFrameDefault"));
      std::string reply = TheSuite().solver({habit})(request);
      if (spares && reply != kError) reply += Format(" {}", count - 1);
      excused += each.judge(reply, {}).has_value();
      EXPECT_TRUE(TheSuite().Waives(declared, each) ||
                  !each.judge(reply, declared))
          << option;
    }
    EXPECT_GT(excused, 0U) << option;
  }
}

// Each must show where a walker of one interpreter would otherwise be right.
TEST(FramesSuite, HasEveryFormOfLineAndLongNamesAndDeepStacks) {
  std::set<std::string> seen;
  for (const Question& each : Questions("3.12")) {
    if (!each.ordinary() || each.waived || each.request.words[0] != "frames")
      continue;
    Pages memory = ParseImage(each.request.files->front().bytes)[0].first;
    Sampler sampler({}, RuntimeOf(each.request).value(), memory);
    for (const Thread& thread : sampler.Take(memory).threads) {
      if (thread.frames.size() > 256) seen.insert("deep");
      for (const Frame& frame : thread.frames) {
        if (frame.function.size() > 256 && frame.file.size() > 1024)
          seen.insert("long");
        if (frame.line > 65535) seen.insert("large");
        if (frame.file != "forms.py") continue;
        const uint64_t table =
            Word(memory, frame.code + model::kCodeLineTable[2]);
        Bytes bytes(Word(memory, table + model::kObjectLength[2]));
        ASSERT_TRUE(memory.Read(table + model::kBytesData[2], bytes));
        const auto lines = oracle::linetable::ReadTable(312, bytes, 900);
        seen.insert(Format(
            "{}{}", bytes[lines.Find(frame.offset)->first_byte] >> 3 & 15,
            frame.line < 900 ? " back" : ""));
      }
    }
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"deep", "long", "large", "9", "11",
                                           "12", "13 back", "14", "14 back"}));
}

TEST(FramesSuite, AnExampleSaysWhatIsSpecial) {
  model::Process process = model::DeepProcess(3, 2);
  process.codes[0].name.subclass = true;
  process.codes.push_back(
      {.name = {U"early"}, .units = 2, .first_traceable = 1});
  process.interpreters[0].threads[0].calls[0].code = 1;
  const Question question = TheSuite().questions(*CaseOfRecording(
      {ToSnapshot(LayOut(process), RuntimeOf(process)), StacksOf(process)}))[0];
  EXPECT_THAT(question.describe(),
              testing::ContainsRegex(
                  "'early' has not started.*subclass of str names frame 0"));
  EXPECT_EQ(question.judge("thread=100 3f::2 end", {}).value().cause,
            "wrong str subclass name");
}

}  // namespace
}  // namespace plumbline::targets::frames
