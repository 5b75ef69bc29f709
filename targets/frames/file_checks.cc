// Checks of the readers of snapshots and core files.
#include <algorithm>

#include "plumbline/frames_core.h"
#include "plumbline/frames_inspect.h"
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

// The bytes at the edges of the first few ranges.
Verdict CheckEdges(const Snapshot& snapshot, Laws laws) {
  const size_t spots = std::min(snapshot.reads.size(), kSpotChecks);
  return laws.OneOf(3 * spots, [&](size_t law) {
    const Snapshot::Range range =
        std::next(snapshot.reads.begin(), static_cast<ptrdiff_t>(law / 3))
            ->first;
    const uint64_t end = range.address + range.size;
    return CheckByte(snapshot,
                     std::array{range.address - 1, end - 1, end}[law % 3]);
  });
}

Verdict CheckReplay(const Snapshot& snapshot) {
  decoder::Replay replay(snapshot);
  for (const auto& [range, values] : snapshot.reads) {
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

Verdict CheckRead(Memory& memory, uint64_t address,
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

// No model says what these find, but they must end, and keep to their bounds.
Verdict CheckInspection(const Snapshot& snapshot,
                        const decoder::Layout& layout) {
  decoder::Replay memory(snapshot);
  const uint64_t runtime = snapshot.runtime.address;
  decoder::Walker walker(layout, runtime, kOptions);
  const decoder::Sample& sample = walker.Walk(memory);
  for (const decoder::Thread& thread : sample.threads) {
    std::ignore = HoldsGil(memory, layout, runtime, thread);
    std::ignore = ThreadNames(memory, layout, thread);
    std::ignore = EvaluationAddresses(memory, layout, thread);
  }
  std::string why_not;
  decoder::Region heap;  // The largest read of up to a page.
  for (const auto& [range, values] : snapshot.reads) {
    if (range.size <= 4096 && range.size > heap.end - heap.start)
      heap = {range.address, range.address + range.size};
  }
  std::set<uint64_t> greenlets =
      FindGreenlets(memory, layout, sample, {&heap, 1}, why_not)
          .value_or(std::set<uint64_t>());
  greenlets.insert(runtime);
  std::vector<uint64_t> leaves;
  for (const auto& [id, leaf] : ParkedLeaves(memory, layout, greenlets))
    leaves.push_back(leaf);
  if (walker.WalkParked(memory, leaves).threads.size() == leaves.size())
    return std::nullopt;
  return Finding{"wrong threads", "a parked greenlet has no stack"};
}

Verdict CheckWalk(const Snapshot& snapshot, const Bugs& bugs, Laws laws) {
  decoder::Replay replay(snapshot);
  std::string why_not;
  const auto layout = LayoutOf(replay, snapshot.runtime, why_not);
  if (!layout) return Refusal(why_not);
  if (Verdict finding =
          laws.OneIn(2) ? CheckInspection(snapshot, *layout) : std::nullopt)
    return finding;
  const auto start = [&] {
    decoder::Replay unread(snapshot);  // Each read moves a replay on.
    return Sampler(bugs, snapshot.runtime, unread, kOptions);
  };
  if (laws.OneIn(4))
    return CheckRecording(start, snapshot.runtime, kOptions.limits, replay);
  return CheckWellFormed(start().Take(replay), kOptions.limits);
}

}  // namespace

Snapshot ToSnapshot(model::Heap heap, const Runtime& runtime) {
  Snapshot snapshot = {runtime};
  auto objects = std::move(heap.objects);
  for (auto& [address, bytes] : objects) {
    const Snapshot::Range range = {address,
                                   static_cast<uint32_t>(bytes.size())};
    if (!bytes.empty()) snapshot.reads[range].push_back(std::move(bytes));
  }
  return snapshot;
}

Verdict CheckInput(const Recording& input, const Bugs& bugs, Laws /*laws*/) {
  decoder::Replay memory(input.memory), unread = memory;
  Sampler sampler(bugs, input.memory.runtime, unread);
  const Sample& sample = sampler.Take(memory);
  if (Verdict finding = CheckWellFormed(sample, {})) return finding;
  return CheckEqual(ToStacks(sample), input.truth);
}

Verdict CheckInput(const SnapshotBytes& input, const Bugs& bugs, Laws laws) {
  std::string why_not;
  const auto snapshot = decoder::ParseSnapshot(input.bytes, why_not);
  if (!snapshot) return Refusal(why_not);
  return laws.OneOf(4, [&](size_t law) {
    if (law == 0) return CheckReadsBack(*snapshot);
    if (law == 1) return CheckEdges(*snapshot, laws);
    return law == 2 ? CheckReplay(*snapshot) : CheckWalk(*snapshot, bugs, laws);
  });
}

Verdict CheckInput(const model::CoreFile& core, const Bugs&, Laws laws) {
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
  constexpr size_t kStride = 5;
  return laws.OneOf(2 * kStride, [&](size_t law) -> Verdict {
    const size_t size = law < kStride ? 1 : kLongRead;
    for (size_t address = law % kStride; address + kLongRead < truth.size();
         address += kStride) {
      if (Verdict finding = CheckRead(*image, address, {&truth[address], size}))
        return finding;
    }
    return std::nullopt;
  });
}

Verdict CheckInput(const CoreBytes& input, const Bugs&, Laws laws) {
  std::string why_not;
  auto image = decoder::CoreImage::Parse(input.bytes, why_not);
  if (!image) return Refusal(why_not);
  size_t registers = 0;
  for (const decoder::KernelThread& thread : image->threads())
    registers += thread.registers.size();
  if (8 * registers > input.bytes.size())
    return Finding{"more registers than the core holds", ""};
  for (const decoder::Region& region : image->Heap()) {
    uint8_t last = 0;
    if (region.start < region.end && !image->Read(region.end - 1, {&last, 1}))
      return Finding{"the core lacks a part of its heap", ""};
  }
  std::vector<uint64_t> places = {0, image->entry_point()};
  for (const decoder::Mapping& mapping : image->mappings()) {
    if (places.size() > kSpotChecks) break;
    image->Supply(mapping.path, input.bytes);
    places.insert(places.end(), {mapping.start, mapping.end - 8});
  }
  return laws.OneOf(places.size(), [&](size_t which) {
    KnownBytes one_by_one(16);
    for (size_t i = 0; i < one_by_one.size(); ++i) {
      uint8_t byte = 0;
      if (image->Read(places[which] + i, {&byte, 1})) one_by_one[i] = byte;
    }
    return CheckRead(*image, places[which], one_by_one);
  });
}

}  // namespace plumbline::targets::frames
