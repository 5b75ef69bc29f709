// Checks of the readers of snapshots and core files.
#include <algorithm>

#include "plumbline/frames_core.h"
#include "support/format.h"
#include "targets/frames/checks.h"

namespace plumbline::targets::frames {
namespace {

using Snapshot = decoder::Snapshot;

// Small enough that no input can make a run slow.
constexpr Options kOptions = {
    .limits = {.frames = 2000, .threads = 100, .bytes = 1 << 20}};
constexpr size_t kSpotChecks = 8;

Verdict Refusal(const std::string& why_not) {
  if (!why_not.empty()) return std::nullopt;
  return Finding{"refused with no reason", ""};
}

// Where ranges overlap, the first value of any of them will do.
Verdict CheckByte(const Snapshot& snapshot, uint64_t address) {
  std::array<uint8_t, 1> byte{};
  const bool readable = decoder::Replay(snapshot).Read(address, byte);
  bool covered = false;
  for (const auto& [range, values] : snapshot.reads) {
    if (address - range.address >= range.size) continue;
    covered = true;
    const Snapshot::Value& value = values.front();
    if (value.empty() ? !readable
                      : readable && value[address - range.address] == byte[0]) {
      return std::nullopt;
    }
  }
  if (!covered && !readable) return std::nullopt;
  return Finding{
      "wrong replay",
      Format("the byte at {:#x} does not replay as recorded", address)};
}

Verdict CheckReplay(const Snapshot& snapshot) {
  decoder::Replay replay(snapshot);
  size_t spots = 0;
  for (const auto& [range, values] : snapshot.reads) {
    if (spots++ < kSpotChecks) {
      const uint64_t end = range.address + range.size;
      for (const uint64_t address : {range.address - 1, end - 1, end}) {
        if (Verdict finding = CheckByte(snapshot, address)) return finding;
      }
    }
    if (range.size > kOptions.limits.bytes) continue;
    for (size_t turn = 0; turn <= values.size(); ++turn) {
      Snapshot::Value value(range.size);
      if (!replay.Read(range.address, value)) value.clear();
      if (value != values[std::min(turn, values.size() - 1)]) {
        return Finding{"wrong replay",
                       Format("read {} of {:#x} does not replay as recorded",
                              turn, range.address)};
      }
    }
  }
  return std::nullopt;
}

using KnownBytes = std::vector<std::optional<uint8_t>>;

Verdict CheckRead(decoder::Memory& memory, uint64_t address,
                  std::span<const std::optional<uint8_t>> truth) {
  std::vector<uint8_t> bytes(truth.size());
  const bool right =
      memory.Read(address, bytes)
          ? std::equal(bytes.begin(), bytes.end(), truth.begin())
          : std::find(truth.begin(), truth.end(), std::nullopt) != truth.end();
  if (right) return std::nullopt;
  return Finding{"wrong memory", Format("{} bytes at {:#x} are read wrongly",
                                        truth.size(), address)};
}

Sampler StartOn(const Snapshot& snapshot, const Implementation& walker,
                const Options& options) {
  decoder::Replay memory(snapshot);
  return walker.Start(snapshot.runtime, ReaderOf(memory), options);
}

}  // namespace

Snapshot ToSnapshot(const model::Heap& heap, const Runtime& runtime) {
  Snapshot snapshot = {runtime};
  for (const auto& [address, bytes] : heap.objects) {
    if (bytes.empty()) continue;
    snapshot.reads[{address, static_cast<uint32_t>(bytes.size())}] = {bytes};
  }
  return snapshot;
}

Sample SampleOf(const Snapshot& snapshot, const Implementation& walker) {
  decoder::Replay memory(snapshot);
  return StartOn(snapshot, walker, {})(ReaderOf(memory));
}

Verdict CheckInput(const Recording& input, const Implementation& walker) {
  const Sample sample = SampleOf(input.memory, walker);
  if (Verdict finding = CheckWellFormed(sample, {})) return finding;
  return CheckEqual(ToStacks(sample), input.truth);
}

Verdict CheckInput(const SnapshotBytes& input, const Implementation& walker) {
  std::string why_not;
  const auto snapshot = decoder::ParseSnapshot(input.bytes, why_not);
  if (!snapshot) return Refusal(why_not);
  if (decoder::ParseSnapshot(Serialize(*snapshot), why_not) != snapshot) {
    return Finding{"a snapshot does not read back",
                   "the snapshot changes when it is written and read again"};
  }
  if (Verdict finding = CheckReplay(*snapshot)) return finding;
  decoder::Replay replay(*snapshot);
  if (!LayoutOf(replay, snapshot->runtime, why_not)) return Refusal(why_not);
  const auto start = [&] { return StartOn(*snapshot, walker, kOptions); };
  return CheckRecording(start, snapshot->runtime, kOptions.limits, replay);
}

Verdict CheckInput(const model::CoreFile& core, const Implementation&) {
  std::string why_not;
  auto image = decoder::CoreImage::Parse(core.bytes, why_not);
  if (!core.headers_whole) {
    if (!image) return Refusal(why_not);
    return Finding{"a core without its notes is accepted", ""};
  }
  if (!image) return Finding{"a sound core is refused", why_not};
  if (image->Shortfall().has_value() != core.cut) {
    return Finding{"the reader is wrong about whether the core is cut", ""};
  }
  if (image->entry_point() != core.entry_point)
    return Finding{"wrong entry point", ""};
  std::vector<decoder::Mapping> mappings;
  for (const model::CoreFile::Mapping& m : core.mappings) {
    mappings.push_back({m.start, m.end, m.file_offset, m.path});
  }
  if (image->mappings() != mappings)
    return Finding{"wrong list of mapped files", ""};

  image->Supply(model::CoreFile::kSuppliedPath, core.supplied);
  constexpr size_t kLongRead = 13;
  KnownBytes truth = core.memory;
  truth.resize(truth.size() + 2 * kLongRead);
  for (size_t address = 0; address + kLongRead < truth.size(); ++address) {
    for (const size_t size : {size_t{1}, kLongRead}) {
      if (Verdict finding =
              CheckRead(*image, address, {&truth[address], size})) {
        return finding;
      }
    }
  }
  return std::nullopt;
}

Verdict CheckInput(const CoreBytes& input, const Implementation&) {
  std::string why_not;
  auto image = decoder::CoreImage::Parse(input.bytes, why_not);
  if (!image) return Refusal(why_not);
  std::vector<uint64_t> places = {0, image->entry_point()};
  for (const decoder::Mapping& mapping : image->mappings()) {
    if (places.size() > kSpotChecks) break;
    image->Supply(mapping.path, input.bytes);
    places.insert(places.end(), {mapping.start, mapping.end - 8});
  }
  for (const uint64_t place : places) {
    KnownBytes one_by_one(16);
    for (size_t i = 0; i < one_by_one.size(); ++i) {
      uint8_t byte = 0;
      if (image->Read(place + i, {&byte, 1})) one_by_one[i] = byte;
    }
    if (Verdict finding = CheckRead(*image, place, one_by_one)) return finding;
  }
  return std::nullopt;
}

}  // namespace plumbline::targets::frames
