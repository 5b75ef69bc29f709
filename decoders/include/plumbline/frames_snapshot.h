// Records the reads of a stack walk, and replays them anywhere.
//
// A snapshot holds only the fields that were used: no locals, no padding.
#ifndef PLUMBLINE_FRAMES_SNAPSHOT_H_
#define PLUMBLINE_FRAMES_SNAPSHOT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "plumbline/frames.h"

namespace plumbline::frames {

inline constexpr uint32_t kSnapshotVersion = 3;

struct Snapshot {
  struct Range {
    uint64_t address = 0;
    uint32_t size = 0;

    friend bool operator==(const Range&, const Range&) = default;
    friend bool operator<(const Range& a, const Range& b) {
      return a.address != b.address ? a.address < b.address : a.size < b.size;
    }
  };
  /// What one read gave: the range's bytes, or none if it failed.
  using Value = std::vector<uint8_t>;

  Runtime runtime;
  /// Each range's values in the order read, without repeats of the last.
  std::map<Range, std::vector<Value>> reads;
  /// What else its writer knew, in any form.
  std::string annex;

  friend bool operator==(const Snapshot&, const Snapshot&) = default;
};

[[nodiscard]] std::vector<uint8_t> Serialize(const Snapshot& snapshot);

/// On failure, `why_not` names the cause and the byte.
[[nodiscard]] std::optional<Snapshot> ParseSnapshot(
    std::span<const uint8_t> file, std::string& why_not);

/// Passes reads on to `source`, and keeps them. Pass it to LayoutOf as well as
/// to one Walk of a new Walker, so that the replay needs nothing else.
class Recorder final : public Memory {
 public:
  Recorder(Memory& source, const Runtime& runtime);

  bool Read(uint64_t address, std::span<uint8_t> out) override;
  void Begin(Step step) override { source_.Begin(step); }
  uint8_t* BlankLastRead() override;

  [[nodiscard]] Snapshot Finish() &&;

 private:
  Memory& source_;
  Snapshot snapshot_;
  std::span<uint8_t> last_;
};

/// Replays by address, so it does not depend on the order of a walker's reads.
/// Successive reads of a range get its values in order, and the last one
/// repeats. Part of a range can be read; bytes never recorded cannot.
class Replay final : public Memory {
 public:
  /// `snapshot` must outlive this.
  explicit Replay(const Snapshot& snapshot);

  bool Read(uint64_t address, std::span<uint8_t> out) override;

 private:
  struct Entry {
    Snapshot::Range range;
    const std::vector<Snapshot::Value>* values = nullptr;
    size_t farthest = 0;  ///< Of the entries up to here, which ends last.
  };

  std::vector<Entry> entries_;
  std::map<Snapshot::Range, size_t> times_read_;
};

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_SNAPSHOT_H_
