// A user of release 0.1.0's C++ headers. It must always build and pass
// unchanged. Structs are filled in order, which pins their members.
#include <plumbline/frames.h>
#include <plumbline/frames_core.h>
#include <plumbline/frames_layout.h>
#include <plumbline/frames_linux.h>
#include <plumbline/frames_snapshot.h>
#include <plumbline/inlining.h>
#include <plumbline/linetable.h>
#include <plumbline/linetable_index.h>
#include <plumbline/pprof.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <iterator>

namespace {

namespace frames = plumbline::frames;
namespace inlining = plumbline::inlining;
namespace linetable = plumbline::linetable;
namespace pprof = plumbline::pprof;

int failures = 0;

void Require(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  ++failures;
  std::printf("line %d does not hold\n", line);
}

void UseLineTables() {
  const uint8_t bytes[] = {0x80, 0, 0xd9, 4, 5, 231};
  const linetable::Table table{*linetable::FormatOf(312), bytes, 1};
  Require(Lookup(table, 2).value == linetable::Position{2, 2, 4, 5});
  Require(LookupLine(table, 6, linetable::Path::kScalar).status ==
          linetable::Status::kMalformed);
  Require(Validate(table) ==
          linetable::Error{linetable::ErrorKind::kTruncated, 5});
  linetable::EntryReader reader(table);
  Require(reader.Next()->form == linetable::Form::kShort &&
          reader.Next()->Covers(4) && !reader.Next() && reader.error());
  std::vector<uint8_t> storage(linetable::Index::SizeFor(table));
  Require(linetable::Index::Build(table, storage)->LookupLine(0).found());
  Require(linetable::Index(storage.data()).LookupLine(2).value == 2);
}

class Symbols : public inlining::Symbolizer {
  std::optional<inlining::Symbol> Symbolize(inlining::Site site) override {
    if (site.pc == 17)
      return {{"inner", "a.go", 3, 2, inlining::Site{33, 0}, false, false}};
    return {{"outer", "a.go", 9, 8}};
  }
  uint64_t MappingOf(uint64_t /*pc*/) override { return 0; }
};

void UseProfiles() {
  Symbols symbols;
  inlining::Builder builder(symbols);
  const uint64_t stack[] = {17, 33};
  Require(!builder.Add(stack, 5));
  const inlining::Profile built = builder.Build();
  Require(built.samples == std::vector{inlining::Sample{{0}, 5}});
  Require(built.functions.at(built.locations.at(0).lines.at(1).function) ==
          inlining::Function{"outer", "a.go", 8});

  std::string file;
  pprof::Profile profile;
  pprof::Merger merger;
  Require(!Write(pprof::FromInlining(built), file, pprof::Compression::kGzip));
  Require(!Read(file, profile, pprof::Limits{4096}) && !Normalize(profile));
  Require(!merger.Add(profile) && !merger.Add(profile) &&
          !merger.Build(profile));
  Require(profile.samples == std::vector{pprof::Sample{{0}, {}, {10}}});
  const pprof::Error fault = pprof::Inspect(file.substr(0, 12)).faults.at(0);
  Require(fault.record == pprof::Record::kProfile && !fault.message.empty());
}

void UseFrames(const char* snapshot_path) {
  std::ifstream stream(snapshot_path, std::ios::binary);
  const std::vector<uint8_t> file(std::istreambuf_iterator<char>(stream), {});
  std::string why_not;
  const frames::Snapshot snapshot =
      frames::ParseSnapshot(file, why_not).value();
  const frames::Runtime& runtime = snapshot.runtime;
  frames::Replay replay(snapshot);
  frames::Recorder memory(replay, runtime);
  Require(frames::FindLayout(runtime.python, runtime.free_threaded) != nullptr);
  frames::Walker walker(LayoutOf(memory, runtime, why_not).value(),
                        runtime.address,
                        frames::Options{true, frames::Limits{}});
  const frames::Sample& sample = walker.Walk(memory);
  Require(sample.whole() &&
          sample.threads.at(0).frames.at(0).function == "park");
  Require(!Serialize(std::move(memory).Finish()).empty());

  const std::string_view native[] = {"read", "_PyEval_EvalFrameDefault"};
  Require(frames::IsEvaluationFunction(native[1]));
  const frames::Thread thread{
      0, 1, 1, {{"f", "a.py", 1, 0, 0, 0, true}}, 1, std::nullopt};
  Require(Merge(native, thread) ==
          std::vector<frames::MergedFrame>{{false, 0}, {true, 0}});

  frames::ReaderError error;
  Require(!frames::CoreImage::Parse(file, why_not));
  Require(!frames::CoreDump::Open(snapshot_path, {}, error) &&
          error.kind == frames::ReaderError::Kind::kBadCore);
  Require(!frames::LiveProcess(getpid()).FindRuntime(error) &&
          error.kind == frames::ReaderError::Kind::kNotPython);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  UseLineTables();
  UseProfiles();
  UseFrames(argv[1]);
  return failures;
}
