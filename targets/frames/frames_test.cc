#include <cstring>
#include <set>

#include "support/files.h"
#include "support/json_value.h"
#include "targets/engine/property.h"
#include "targets/engine/subject.h"
#include "targets/frames/checks.h"
#include "targets/frames/ours.h"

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

std::string WhyRefused(const Bytes& file) {
  std::string why_not;
  return decoder::ParseSnapshot(file, why_not) ? "accepted" : why_not;
}

void Publish(Snapshot& snapshot, decoder::Offset place, uint64_t value) {
  const auto* layout = decoder::FindLayout(snapshot.runtime.python, false);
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
    EXPECT_EQ(Said(CheckInput(deep, Ours())), "ok");
  }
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
  for (int kind = 0; kind <= static_cast<int>(FaultKind::kChanged); ++kind) {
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

TEST(Frames, TakesOverAThreadOffsetThatMoved) {
  Snapshot snapshot = Shipped("3.14");
  Publish(snapshot, decoder::FindLayout(314, false)->published.thread_id, 400);
  decoder::Replay memory(snapshot);
  std::string why_not;
  EXPECT_EQ(LayoutOf(memory, snapshot.runtime, why_not).value().thread.id, 400);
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

TEST(Snapshot, RefusesANewerFormatAndEveryCut) {
  Bytes file = ShippedFile("3.12");
  for (size_t size = 8; size < file.size(); size += 97) {
    EXPECT_EQ(WhyRefused(Bytes(file.data(), file.data() + size)),
              "the snapshot is cut short at byte " + std::to_string(size));
  }
  file[8] = 2;
  EXPECT_EQ(WhyRefused(file),
            "the snapshot has format version 2, and this release reads up to "
            "version 1");
}

TEST(Snapshot, ReplaysByAddress) {
  Snapshot snapshot;
  snapshot.reads[{100, 2}] = {{1, 2}, {}, {3, 4}};
  snapshot.reads[{102, 1}] = {{9}};
  decoder::Replay replay(snapshot);
  const auto read = [&](uint64_t address, size_t size) {
    Bytes bytes(size);
    return replay.Read(address, bytes) ? ToHex(bytes) : "fails";
  };
  EXPECT_EQ(read(102, 1), "09");
  for (const char* value : {"0102", "fails", "0304", "0304"}) {
    EXPECT_EQ(read(100, 2), value);
  }
  EXPECT_EQ(read(101, 1), "02");
  EXPECT_EQ(read(99, 2), "fails");
  EXPECT_EQ(read(102, 2), "fails");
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

}  // namespace
}  // namespace plumbline::targets::frames
