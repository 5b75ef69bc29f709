#include "targets/frames/file_checks.h"

#include <algorithm>
#include <array>

#include "plumbline/frames_core.h"
#include "plumbline/frames_snapshot.h"
#include "targets/frames/stacks_text.h"
#include "targets/support/format.h"

namespace plumbline::targets::frames {
namespace {

using Snapshot = decoder::Snapshot;

// Small enough that no input can make a run slow.
constexpr decoder::Options kOptions = {
    .limits = {.frames = 2000, .threads = 100, .bytes = 1 << 20}};
constexpr size_t kSpotChecks = 8;

Problem Refusal(const std::string& why_not) {
  return why_not.empty() ? Problem("refused with no reason") : std::nullopt;
}

// Where ranges overlap, the first value of any of them will do.
Problem CheckByte(const Snapshot& snapshot, uint64_t address) {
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
  return Format("the byte at {:#x} does not replay as recorded", address);
}

Problem CheckReplay(const Snapshot& snapshot) {
  decoder::Replay replay(snapshot);
  size_t spots = 0;
  for (const auto& [range, values] : snapshot.reads) {
    if (spots++ < kSpotChecks) {
      const uint64_t end = range.address + range.size;
      for (const uint64_t address : {range.address - 1, end - 1, end}) {
        if (Problem problem = CheckByte(snapshot, address)) return problem;
      }
    }
    if (range.size > kOptions.limits.bytes) continue;
    for (size_t turn = 0; turn <= values.size(); ++turn) {
      Snapshot::Value value(range.size);
      if (!replay.Read(range.address, value)) value.clear();
      if (value != values[std::min(turn, values.size() - 1)]) {
        return Format("read {} of {:#x} does not replay as recorded", turn,
                      range.address);
      }
    }
  }
  return std::nullopt;
}

using Bytes = std::vector<std::optional<uint8_t>>;

Problem CheckRead(decoder::Memory& memory, uint64_t address,
                  std::span<const std::optional<uint8_t>> truth) {
  std::vector<uint8_t> bytes(truth.size());
  const bool right =
      memory.Read(address, bytes)
          ? std::equal(bytes.begin(), bytes.end(), truth.begin())
          : std::find(truth.begin(), truth.end(), std::nullopt) != truth.end();
  if (right) return std::nullopt;
  return Format("{} bytes at {:#x} are read wrongly", truth.size(), address);
}

}  // namespace

Problem CheckSnapshotBytes(std::span<const uint8_t> file,
                           const Implementation& implementation) {
  std::string why_not;
  const std::optional<Snapshot> snapshot = decoder::ParseSnapshot(file, why_not);
  if (!snapshot) return Refusal(why_not);
  if (decoder::ParseSnapshot(Serialize(*snapshot), why_not) != snapshot) {
    return "the snapshot changes when it is written and read again";
  }
  if (Problem problem = CheckReplay(*snapshot)) return problem;
  decoder::Replay replay(*snapshot);
  const auto layout = decoder::LayoutOf(replay, snapshot->runtime, why_not);
  if (!layout) return Refusal(why_not);
  return CheckRecording(implementation, *layout, snapshot->runtime.address,
                        kOptions, replay);
}

std::string ShowSnapshotBytes(std::span<const uint8_t> file) {
  std::string why_not;
  const std::optional<Snapshot> snapshot = decoder::ParseSnapshot(file, why_not);
  if (!snapshot) return Format("{} bytes: {}\n", file.size(), why_not);
  return Format("A snapshot of Python {} with {} ranges.\n",
                decoder::BuildName(snapshot->runtime.python,
                                   snapshot->runtime.free_threaded),
                snapshot->reads.size());
}

Problem CheckCore(const model::CoreFile& core) {
  std::string why_not;
  std::optional<decoder::CoreImage> image =
      decoder::CoreImage::Parse(core.bytes, why_not);
  if (!core.headers_whole) {
    return image ? "a core without its notes is accepted" : Refusal(why_not);
  }
  if (!image) return "a sound core is refused: " + why_not;
  if (image->Shortfall().has_value() != core.cut) {
    return "the reader is wrong about whether the core is cut";
  }
  if (image->entry_point() != core.entry_point) return "wrong entry point";
  std::vector<decoder::Mapping> mappings;
  for (const model::CoreFile::Mapping& m : core.mappings) {
    mappings.push_back({m.start, m.end, m.file_offset, m.path});
  }
  if (image->mappings() != mappings) return "wrong list of mapped files";

  image->Supply(model::CoreFile::kSuppliedPath, core.supplied);
  constexpr size_t kLongRead = 13;
  Bytes truth = core.memory;
  truth.resize(truth.size() + 2 * kLongRead);
  for (size_t address = 0; address + kLongRead < truth.size(); ++address) {
    for (const size_t size : {size_t{1}, kLongRead}) {
      if (Problem problem =
              CheckRead(*image, address, {&truth[address], size})) {
        return problem;
      }
    }
  }
  return std::nullopt;
}

Problem CheckCoreBytes(std::span<const uint8_t> file) {
  std::string why_not;
  std::optional<decoder::CoreImage> image =
      decoder::CoreImage::Parse(file, why_not);
  if (!image) return Refusal(why_not);
  std::vector<uint64_t> places = {0, image->entry_point()};
  for (const decoder::Mapping& mapping : image->mappings()) {
    if (places.size() > kSpotChecks) break;
    image->Supply(mapping.path, file);
    places.insert(places.end(), {mapping.start, mapping.end - 8});
  }
  for (const uint64_t place : places) {
    Bytes one_by_one(16);
    for (size_t i = 0; i < one_by_one.size(); ++i) {
      uint8_t byte = 0;
      if (image->Read(place + i, {&byte, 1})) one_by_one[i] = byte;
    }
    if (Problem problem = CheckRead(*image, place, one_by_one)) return problem;
  }
  return std::nullopt;
}

std::string ShowCoreBytes(std::span<const uint8_t> file) {
  std::string why_not;
  const auto image = decoder::CoreImage::Parse(file, why_not);
  if (!image) return Format("{} bytes: {}\n", file.size(), why_not);
  return Format("A core of {} bytes with {} mapped files.\n", file.size(),
                image->mappings().size());
}

}  // namespace plumbline::targets::frames
