// What the suite's images hold, and which bugs its questions can show.
#include "targets/frames/suite.h"

#include <gmock/gmock.h>

#include "oracles/linetable/model.h"
#include "support/format.h"
#include "targets/frames/image.h"

namespace plumbline::targets::frames {
namespace {

const Suite& TheSuite() { return *FindSubject("frames").suite; }

// Of the shipped cases, and of a few in which code is freed and made.
std::vector<Question> Questions(const std::string& build) {
  auto cases = TheSuite().cases({PLUMBLINE_SOURCE_DIR, 1, {build}});
  oracle::Random random(1);
  for (int i = 0; i < 12; ++i) {
    cases.push_back(
        FindTarget("frames_heap")
            .target->decode(AsBytes("build=" + build + ";\1" +
                                    std::string(AsText(random.Bytes(200))))));
  }
  std::vector<Question> all;
  for (const CasePtr& input : cases)
    std::ranges::copy(TheSuite().questions(*input), std::back_inserter(all));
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
            EXPECT_NE(at(code, model::kCodeVersion) << 32, 0U);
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
    const Sample sample = Ours().Start(RuntimeOf(each.request).value(),
                                       ReaderOf(memory), {})(ReaderOf(memory));
    for (const Thread& thread : sample.threads) {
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
