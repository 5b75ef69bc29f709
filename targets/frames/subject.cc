// Each kind of input as the engine's Case. A regression file's "input" has a
// "kind" that says which: heap, merge, recording, pages, snapshot_file or
// core_file.
#include "targets/engine/subject.h"

#include <algorithm>

#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/real_memory.h"
#include "targets/frames/stacks_text.h"
#include "targets/frames/suite.h"

namespace plumbline::targets::frames {
namespace {

using decoder::Snapshot;

Json SnapshotToJson(const Snapshot& snapshot) {
  Json reads = Json::array();
  for (const auto& [range, values] : snapshot.reads) {
    for (const Snapshot::Value& value : values) {
      reads.push_back({Format("{:#x}", range.address), range.size,
                       value.empty() ? Json() : Json(ToHex(value))});
    }
  }
  return {{"python", NameOf(snapshot.runtime)},
          {"runtime", Format("{:#x}", snapshot.runtime.address)},
          {"reads", reads}};
}

Snapshot SnapshotFrom(const JsonView& json) {
  const auto runtime = RuntimeNamed(json["python"].String(),
                                    json["runtime"].Integer<uint64_t>());
  if (!runtime) json["python"].Fail("not a supported build of Python");
  Snapshot snapshot = {*runtime};
  for (const JsonView& read : json["reads"].Items()) {
    const std::vector<JsonView> parts = read.Items();
    if (parts.size() != 3) read.Fail("expected [address, size, bytes or null]");
    const auto size = parts[1].Integer<uint32_t>();
    const auto address = parts[0].Integer<uint64_t>(UINT64_MAX - size);
    const Bytes bytes = parts[2].IsNull() ? Bytes() : parts[2].Hex();
    if (!parts[2].IsNull() && bytes.size() != size) {
      read.Fail("the size is not that of the bytes");
    }
    snapshot.reads[{address, size}].push_back(bytes);
  }
  return snapshot;
}

// Explain and Save are overloaded for each kind of input, as CheckInput is.

std::string Explain(const HeapCase& input) {
  using Trouble = HeapCase::Trouble;
  const bool timed = input.trouble == Trouble::kChange ||
                     input.trouble == Trouble::kFailingReads;
  std::string text =
      Format("A heap of Python {}. Trouble: {}{}.\n{}", NameOf(input.runtime),
             kTroubleNames[static_cast<size_t>(input.trouble)],
             timed ? Format(", from read {}", input.first_read) : "",
             Show(input.first.truth));
  if (!input.later.heap.objects.empty()) {
    text += "Later:\n" + Show(input.later.truth);
  }
  return text;
}

Json Save(const HeapCase& input) {
  const Limits& limits = input.options.limits;
  return {
      {"input",
       {{"kind", "heap"},
        {"trouble", kTroubleNames[static_cast<size_t>(input.trouble)]},
        {"warm", input.warm},
        {"first_read", input.first_read},
        {"read_count", input.read_count},
        {"confirm", input.options.confirm},
        {"limits",
         {{"frames", limits.frames},
          {"threads", limits.threads},
          {"name_length", limits.name_length},
          {"bytes", limits.bytes},
          {"cache_bytes", limits.cache_bytes}}},
        {"memory", SnapshotToJson(ToSnapshot(input.first.heap, input.runtime))},
        {"later_memory",
         SnapshotToJson(ToSnapshot(input.later.heap, input.runtime))}}},
      {"expected",
       {{"stacks", StacksToJson(input.first.truth)},
        {"later_stacks", StacksToJson(input.later.truth)}}}};
}

KnownHeap KnownHeapFrom(const JsonView& memory, const JsonView& stacks) {
  KnownHeap known = {{}, StacksFromJson(stacks)};
  for (const auto& [range, values] : SnapshotFrom(memory).reads) {
    known.heap.objects[range.address] = values.front();
  }
  return known;
}

HeapCase HeapCaseFrom(const JsonView& json, const JsonView& expected) {
  const auto trouble = std::find(kTroubleNames.begin(), kTroubleNames.end(),
                                 json["trouble"].String());
  if (trouble == kTroubleNames.end()) json["trouble"].Fail("unknown trouble");
  const auto limit = [&](const char* name) {
    return json["limits"][name].Integer<size_t>();
  };
  return {static_cast<HeapCase::Trouble>(trouble - kTroubleNames.begin()),
          SnapshotFrom(json["memory"]).runtime,
          KnownHeapFrom(json["memory"], expected["stacks"]),
          KnownHeapFrom(json["later_memory"], expected["later_stacks"]),
          {json["confirm"].Bool(),
           {limit("frames"), limit("threads"), limit("name_length"),
            limit("bytes"), limit("cache_bytes")}},
          json["warm"].Bool(),
          json["first_read"].Integer<size_t>(),
          json["read_count"].Integer<size_t>()};
}

std::string Explain(const MergeCase& input) {
  return Format("A stack of Python {}, to merge with: {}\n",
                NameOf(input.memory.runtime),
                Printable(Join(input.native, ", ")));
}

Json Save(const MergeCase& input) {
  return {{"input",
           {{"kind", "merge"},
            {"native", input.native},
            {"forged_evaluation", input.forged_evaluation},
            {"memory", SnapshotToJson(input.memory)}}},
          {"expected", {{"merged", input.truth}}}};
}

MergeCase MergeCaseFrom(const JsonView& json, const JsonView& expected) {
  MergeCase input = {SnapshotFrom(json["memory"]), json["native"].Strings()};
  if (const auto merged = expected.Find("merged"))
    input.truth = merged->Strings();
  json.Read("forged_evaluation", input.forged_evaluation);
  return input;
}

std::string Explain(const Recording& input) {
  return Format("Recorded from Python {}:\n{}", NameOf(input.memory.runtime),
                Show(input.truth));
}

Json Save(const Recording& input) {
  return {{"input",
           {{"kind", "recording"}, {"memory", SnapshotToJson(input.memory)}}},
          {"expected", StacksToJson(input.truth)}};
}

std::string Explain(const RealMemory& input) {
  const auto truths = Map(input.truths, [](auto& each) { return Show(each); });
  return Format("Recorded from Python {}:\n{}{}", NameOf(input.runtime),
                Join(truths, "or\n"), PrintableLines(Join(input.notes, "\n")));
}

Json Save(const RealMemory& input) {
  Snapshot memory = {input.runtime};
  for (const auto& [address, page] : input.pages)
    memory.reads[{address, static_cast<uint32_t>(page->size())}] = {*page};
  return {{"input", {{"kind", "pages"}, {"memory", SnapshotToJson(memory)}}},
          {"expected", TruthToJson(input)}};
}

RealMemory RealMemoryFrom(const JsonView& json, const JsonView& expected) {
  const Snapshot memory = SnapshotFrom(json["memory"]);
  RealMemory input = TruthFromJson(expected);
  input.runtime = memory.runtime;
  for (const auto& [range, values] : memory.reads)
    input.pages[range.address] = std::make_shared<const Bytes>(values.front());
  return input;
}

std::string Explain(const SnapshotBytes& input) {
  return Format(
      "A snapshot file of {}; `plumbline stacks --snapshot` reads it.\n",
      Counted(input.bytes.size(), "byte"));
}

Json Save(const SnapshotBytes& input) {
  return {
      {"input", {{"kind", "snapshot_file"}, {"bytes", ToHex(input.bytes)}}}};
}

std::string Explain(const CoreBytes& input) {
  return Format("A core file of {}.\n", Counted(input.bytes.size(), "byte"));
}

Json Save(const CoreBytes& input) {
  return {{"input", {{"kind", "core_file"}, {"bytes", ToHex(input.bytes)}}}};
}

std::string Explain(const model::CoreFile& core) {
  return Format("A {} core file of {}, with {}.\n", core.cut ? "cut" : "whole",
                Counted(core.bytes.size(), "byte"),
                Counted(core.mappings.size(), "mapping"));
}

Json Save(const model::CoreFile& core) {
  Json mappings = Json::array();
  for (const model::CoreFile::Mapping& mapping : core.mappings) {
    mappings.push_back({{"start", mapping.start},
                        {"end", mapping.end},
                        {"file_offset", mapping.file_offset},
                        {"path", mapping.path}});
  }
  return {{"input",
           {{"kind", "core_file"},
            {"bytes", ToHex(core.bytes)},
            {"supplied", ToHex(core.supplied)}}},
          {"expected",
           {{"accepted", core.headers_whole},
            {"cut", core.cut},
            {"entry_point", core.entry_point},
            {"mappings", mappings},
            {"memory", core.memory}}}};
}

model::CoreFile CoreFrom(const JsonView& json, const JsonView& expected) {
  model::CoreFile core = {
      .bytes = json["bytes"].Hex(),
      .supplied = json["supplied"].Hex(),
      .cut = expected["cut"].Bool(),
      .headers_whole = expected["accepted"].Bool(),
      .entry_point = expected["entry_point"].Integer<uint64_t>()};
  for (const JsonView& mapping : expected["mappings"].Items()) {
    core.mappings.push_back({mapping["start"].Integer<uint64_t>(),
                             mapping["end"].Integer<uint64_t>(),
                             mapping["file_offset"].Integer<uint64_t>(),
                             mapping["path"].String()});
  }
  for (const JsonView& byte : expected["memory"].Items()) {
    core.memory.push_back(
        byte.IsNull() ? std::nullopt : std::optional(byte.Integer<uint8_t>()));
  }
  return core;
}

template <typename Input>
class CaseOf final : public Case {
 public:
  explicit CaseOf(Input input) : input_(std::move(input)) {}

  [[nodiscard]] Verdict Check(std::string_view planted) const override {
    return CheckInput(input_, BugsOf(PlantingOf(planted)), laws);
  }
  [[nodiscard]] std::string Describe() const override {
    return Explain(input_);
  }
  [[nodiscard]] Json ToRegression() const override { return Save(input_); }

  [[nodiscard]] const Input& input() const { return input_; }

 private:
  Input input_;
};

template <typename Input>
std::unique_ptr<Case> MakeCase(Input input) {
  return std::make_unique<CaseOf<Input>>(std::move(input));
}

template <typename Input>
const Input* InputOf(const Case& input) {
  const auto* its = dynamic_cast<const CaseOf<Input>*>(&input);
  return its == nullptr ? nullptr : &its->input();
}

template <auto kGenerate>
std::unique_ptr<Case> Generated(ByteView input) {
  oracle::Choices choices(input);
  return MakeCase(kGenerate(choices));
}

template <typename File>
std::unique_ptr<Case> Raw(ByteView input) {
  return MakeCase(File{{input.begin(), input.end()}});
}

std::unique_ptr<Case> LoadCase(const JsonView& file) {
  const JsonView input = file["input"];
  const std::string& kind = input["kind"].String();
  if (kind == "heap") return MakeCase(HeapCaseFrom(input, file["expected"]));
  if (kind == "merge") return MakeCase(MergeCaseFrom(input, file["expected"]));
  if (kind == "recording") {
    return MakeCase(Recording{SnapshotFrom(input["memory"]),
                              StacksFromJson(file["expected"])});
  }
  if (kind == "pages") return MakeCase(RealMemoryFrom(input, file["expected"]));
  if (kind == "snapshot_file") return Raw<SnapshotBytes>(input["bytes"].Hex());
  if (kind == "core_file") {
    return file.Find("expected") ? MakeCase(CoreFrom(input, file["expected"]))
                                 : Raw<CoreBytes>(input["bytes"].Hex());
  }
  input["kind"].Fail(
      "expected heap, merge, recording, pages, snapshot_file or core_file");
}

}  // namespace

const HeapCase* HeapOf(const Case& input) { return InputOf<HeapCase>(input); }
const Recording* RecordingOf(const Case& input) {
  return InputOf<Recording>(input);
}
const RealMemory* RealMemoryOf(const Case& input) {
  return InputOf<RealMemory>(input);
}

CasePtr CaseOfRecording(Recording recording) {
  return MakeCase(std::move(recording));
}
CasePtr CaseOfRealMemory(RealMemory memory) {
  return MakeCase(std::move(memory));
}

extern const Registered<Subject> kSubject(
    {.name = "frames",
     .targets =
         {{"frames_heap", Generated<GenerateHeapCase>, {}, 512},
          {"frames_merge", Generated<GenerateMergeCase>, {}, 256},
          {"frames_snapshot", Raw<SnapshotBytes>, {}, 16384},
          {"frames_core_structured", Generated<model::GenerateCore>, {}, 64},
          {"frames_core_raw", Raw<CoreBytes>, {}, 2048}},
     .planted = PlantedBugs(),
     .load_regression = LoadCase,
     .suite = std::make_shared<Suite>(MakeSuite()),
     .kit_target = "frames_heap"});

}  // namespace plumbline::targets::frames
