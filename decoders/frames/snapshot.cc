// The file format is in docs/formats.md.
#include <algorithm>

#include "cursor.h"
#include "plumbline/frames_snapshot.h"

namespace plumbline::frames {
namespace {

constexpr uint64_t kMagic = 0x0a1a50414e534c50;  // "PLSNAP\x1a\n"

template <typename T>
void Put(T value, std::vector<uint8_t>& file) {
  for (size_t i = 0; i < sizeof value; ++i) {
    file.push_back(static_cast<uint8_t>(uint64_t{value} >> (8 * i)));
  }
}

// Neither the parser nor the recorder lets a range wrap around.
uint64_t End(const Snapshot::Range& range) {
  return range.address + range.size;
}

bool IsRecordable(uint64_t address, uint64_t size) {
  return size - 1 < UINT32_MAX && size <= UINT64_MAX - address;
}

// 64-bit FNV-1a, which any change to one byte changes.
uint64_t Checksum(std::span<const uint8_t> bytes) {
  uint64_t sum = 0xcbf29ce484222325;
  for (const uint8_t byte : bytes) sum = (sum ^ byte) * 0x100000001b3;
  return sum;
}

}  // namespace

std::vector<uint8_t> Serialize(const Snapshot& snapshot) {
  std::vector<uint8_t> file;
  Put(kMagic, file);
  Put(kSnapshotVersion, file);
  Put(static_cast<uint16_t>(snapshot.runtime.python), file);
  Put(static_cast<uint16_t>(snapshot.runtime.free_threaded), file);
  Put(snapshot.runtime.address, file);
  uint64_t count = 0;
  for (const auto& [range, values] : snapshot.reads) count += values.size();
  Put(count, file);
  for (const auto& [range, values] : snapshot.reads) {
    for (const Snapshot::Value& value : values) {
      Put(range.address, file);
      Put(range.size, file);
      Put(static_cast<uint8_t>(!value.empty()), file);
      file.insert(file.end(), value.begin(), value.end());
    }
  }
  Put(uint64_t{snapshot.annex.size()}, file);
  file.insert(file.end(), snapshot.annex.begin(), snapshot.annex.end());
  Put(Checksum(file), file);
  return file;
}

std::optional<Snapshot> ParseSnapshot(std::span<const uint8_t> file,
                                      std::string& why_not) {
  const auto refuse = [&](const std::string& reason) {
    why_not = reason;
    return std::nullopt;
  };
  Cursor cursor(file);
  const auto place = [&] {
    return "byte " + std::to_string(file.size() - cursor.rest().size());
  };
  if (cursor.Take<uint64_t>() != kMagic) {
    return refuse("not a Plumbline snapshot");
  }
  const auto version = cursor.Take<uint32_t>();
  if (version > kSnapshotVersion) {
    return refuse("the snapshot has format version " + std::to_string(version) +
                  ", and this release reads up to version " +
                  std::to_string(kSnapshotVersion));
  }
  Snapshot snapshot;
  snapshot.runtime.python = cursor.Take<uint16_t>();
  snapshot.runtime.free_threaded = cursor.Take<uint16_t>() != 0;
  snapshot.runtime.address = cursor.Take<uint64_t>();
  for (auto left = cursor.Take<uint64_t>(); left > 0; --left) {
    const Snapshot::Range range = {.address = cursor.Take<uint64_t>(),
                                   .size = cursor.Take<uint32_t>()};
    const bool readable = cursor.Take<uint8_t>() != 0;
    if (cursor.cut()) break;
    if (!IsRecordable(range.address, range.size)) {
      return refuse("the snapshot has an impossible range before " + place());
    }
    const auto bytes = cursor.TakeBytes(readable ? range.size : 0);
    snapshot.reads[range].emplace_back(bytes.begin(), bytes.end());
  }
  if (version > 1) {
    const auto annex = cursor.TakeBytes(cursor.Take<uint64_t>());
    snapshot.annex.assign(annex.begin(), annex.end());
  }
  const auto summed = file.first(file.size() - cursor.rest().size());
  const bool sound = version < 3 || cursor.Take<uint64_t>() == Checksum(summed);
  if (cursor.cut()) return refuse("the snapshot is cut short at " + place());
  if (!cursor.rest().empty()) {
    return refuse("the snapshot has stray data from " + place());
  }
  if (!sound) return refuse("the snapshot is damaged: its checksum is wrong");
  return snapshot;
}

Recorder::Recorder(Memory& source, const Runtime& runtime) : source_(source) {
  snapshot_.runtime = runtime;
}

bool Recorder::Read(uint64_t address, std::span<uint8_t> out) {
  if (!IsRecordable(address, out.size())) return false;
  const bool readable = source_.Read(address, out);
  last_ = snapshot_.reads[{address, static_cast<uint32_t>(out.size())}]
              .emplace_back(out.begin(), readable ? out.end() : out.begin());
  return readable;
}

uint8_t* Recorder::BlankLastRead() {
  std::fill(last_.begin(), last_.end(), 0);
  return last_.data();
}

Snapshot Recorder::Finish() && {
  for (auto& [range, values] : snapshot_.reads) {
    while (values.size() > 1 && values.back() == values[values.size() - 2]) {
      values.pop_back();
    }
  }
  return std::move(snapshot_);
}

Replay::Replay(const Snapshot& snapshot) {
  size_t farthest = 0;
  for (const auto& [range, values] : snapshot.reads) {
    if (!entries_.empty() && End(range) > End(entries_[farthest].range)) {
      farthest = entries_.size();
    }
    entries_.push_back({range, &values, farthest});
  }
}

bool Replay::Read(uint64_t address, std::span<uint8_t> out) {
  if (!IsRecordable(address, out.size())) return false;
  const Snapshot::Range wanted = {address, static_cast<uint32_t>(out.size())};
  auto entry = std::partition_point(
      entries_.begin(), entries_.end(),
      [&](const Entry& candidate) { return candidate.range < wanted; });
  if (entry == entries_.end() || entry->range.address != address) {
    if (entry == entries_.begin()) return false;
    entry = entries_.begin() + static_cast<ptrdiff_t>((entry - 1)->farthest);
    if (End(entry->range) < End(wanted)) return false;
  }
  const std::vector<Snapshot::Value>& values = *entry->values;
  size_t turn = 0;
  if (values.size() > 1) {
    turn = std::min(times_read_[wanted]++, values.size() - 1);
  }
  if (values[turn].empty()) return false;
  std::copy_n(values[turn].data() + (address - entry->range.address),
              out.size(), out.begin());
  return true;
}

}  // namespace plumbline::frames
