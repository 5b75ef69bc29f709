#include "targets/frames/case_json.h"

#include <algorithm>

#include "support/format.h"
#include "support/json_value.h"
#include "targets/frames/recording.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

Json Address(uint64_t address) { return Format("{:#x}", address); }

Json File(Json input, Json expected) {
  return Json::object(
      {{"input", std::move(input)}, {"expected", std::move(expected)}});
}

std::vector<std::string> Strings(const JsonView& array) {
  std::vector<std::string> strings;
  for (const JsonView& item : array.Items()) strings.push_back(item.String());
  return strings;
}

const decoder::Layout& LayoutFrom(const JsonView& python) {
  for (const decoder::Layout& layout : decoder::Layouts()) {
    if (decoder::BuildName(layout.python, layout.free_threaded) ==
        python.String()) {
      return layout;
    }
  }
  python.Fail("not a supported build of Python");
}

}  // namespace

Json SnapshotToJson(const decoder::Snapshot& snapshot) {
  Json reads = Json::array();
  for (const auto& [range, values] : snapshot.reads) {
    for (const decoder::Snapshot::Value& value : values) {
      reads.push_back(
          Json::array({Address(range.address), range.size,
                       value.empty() ? Json() : Json(ToHex(value))}));
    }
  }
  const decoder::Runtime& runtime = snapshot.runtime;
  return Json::object(
      {{"python", decoder::BuildName(runtime.python, runtime.free_threaded)},
       {"runtime", Address(runtime.address)},
       {"reads", reads}});
}

decoder::Snapshot SnapshotFromJson(const JsonView& json) {
  const decoder::Layout& layout = LayoutFrom(json["python"]);
  decoder::Snapshot snapshot;
  snapshot.runtime = {layout.python, layout.free_threaded,
                      json["runtime"].Integer<uint64_t>()};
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

Json ToRegression(const HeapCase& input) {
  const auto memory = [&](const model::Heap& heap) {
    return SnapshotToJson(ToSnapshot(heap, input.python, input.free_threaded));
  };
  const Limits& limits = input.options.limits;
  return File(
      Json::object(
          {{"kind", "heap"},
           {"trouble", kTroubleNames[static_cast<size_t>(input.trouble)]},
           {"warm", input.warm},
           {"first_read", input.first_read},
           {"read_count", input.read_count},
           {"confirm", input.options.confirm},
           {"limits", Json::object({{"frames", limits.frames},
                                    {"threads", limits.threads},
                                    {"name_length", limits.name_length},
                                    {"bytes", limits.bytes},
                                    {"cache_bytes", limits.cache_bytes}})},
           {"memory", memory(input.first.heap)},
           {"later_memory", memory(input.later.heap)}}),
      Json::object({{"stacks", StacksToJson(input.first.truth)},
                    {"later_stacks", StacksToJson(input.later.truth)}}));
}

HeapCase HeapCaseFrom(const JsonView& file) {
  const JsonView json = file["input"];
  HeapCase input;
  const auto trouble = std::find(kTroubleNames.begin(), kTroubleNames.end(),
                                 json["trouble"].String());
  if (trouble == kTroubleNames.end()) json["trouble"].Fail("unknown trouble");
  input.trouble =
      static_cast<HeapCase::Trouble>(trouble - kTroubleNames.begin());
  input.warm = json["warm"].Bool();
  input.first_read = json["first_read"].Integer<size_t>();
  input.read_count = json["read_count"].Integer<size_t>();
  input.options.confirm = json["confirm"].Bool();
  const JsonView limits = json["limits"];
  input.options.limits = {limits["frames"].Integer<size_t>(),
                          limits["threads"].Integer<size_t>(),
                          limits["name_length"].Integer<size_t>(),
                          limits["bytes"].Integer<size_t>(),
                          limits["cache_bytes"].Integer<size_t>()};
  const decoder::Layout& layout = LayoutFrom(json["memory"]["python"]);
  input.python = layout.python;
  input.free_threaded = layout.free_threaded;
  input.first = {ToHeap(SnapshotFromJson(json["memory"])),
                 StacksFromJson(file["expected"]["stacks"])};
  input.later = {ToHeap(SnapshotFromJson(json["later_memory"])),
                 StacksFromJson(file["expected"]["later_stacks"])};
  return input;
}

Json ToRegression(const MergeCase& input) {
  return File(Json::object({{"kind", "merge"},
                            {"native", input.native},
                            {"forged_evaluation", input.forged_evaluation},
                            {"memory", SnapshotToJson(input.memory)}}),
              Json::object({{"merged", input.truth}}));
}

MergeCase MergeCaseFrom(const JsonView& file) {
  const JsonView json = file["input"];
  MergeCase input = {SnapshotFromJson(json["memory"]), Strings(json["native"])};
  if (const auto merged = file["expected"].Find("merged")) {
    input.truth = Strings(*merged);
  }
  if (const auto forged = json.Find("forged_evaluation")) {
    input.forged_evaluation = forged->Integer<uint32_t>();
  }
  return input;
}

Json ToRegression(const model::CoreFile& core) {
  Json mappings = Json::array();
  for (const model::CoreFile::Mapping& mapping : core.mappings) {
    mappings.push_back(Json::object({{"start", mapping.start},
                                     {"end", mapping.end},
                                     {"file_offset", mapping.file_offset},
                                     {"path", mapping.path}}));
  }
  return File(Json::object({{"kind", "core_file"},
                            {"bytes", ToHex(core.bytes)},
                            {"supplied", ToHex(core.supplied)}}),
              Json::object({{"accepted", core.headers_whole},
                            {"cut", core.cut},
                            {"entry_point", core.entry_point},
                            {"mappings", mappings},
                            {"memory", core.memory}}));
}

model::CoreFile CoreFrom(const JsonView& file) {
  const JsonView expected = file["expected"];
  model::CoreFile core = {
      .bytes = file["input"]["bytes"].Hex(),
      .supplied = file["input"]["supplied"].Hex(),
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
    core.memory.emplace_back();
    if (!byte.IsNull()) core.memory.back() = byte.Integer<uint8_t>();
  }
  return core;
}

}  // namespace plumbline::targets::frames
