// A hash table of indexes into the caller's own vector.
#ifndef DECODERS_INLINING_INDEX_TABLE_H_
#define DECODERS_INLINING_INDEX_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace plumbline::inlining::internal {

/// A hash keyed by a value that an input's author does not know, so that no
/// set of PCs or names collides on purpose.
class Hasher {
 public:
  explicit Hasher(uint64_t key) : key_(key) {}

  [[nodiscard]] uint64_t Add(uint64_t hash, uint64_t word) const {
    // Two rounds of xor-shift and multiply spread every bit into every other.
    uint64_t mixed = (hash + word) ^ key_;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
    return mixed ^ mixed >> 32;
  }

 private:
  uint64_t key_;
};

/// Open addressing with linear probing, at most half full.
class IndexTable {
 public:
  static constexpr size_t kAbsent = SIZE_MAX;

  /// The index with this hash for which `matches(index)` holds, or kAbsent.
  template <typename Matches>
  [[nodiscard]] size_t Find(uint64_t hash, Matches matches) const {
    for (size_t at = hash;; ++at) {
      const Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.index == kAbsent || (slot.hash == hash && matches(slot.index))) {
        return slot.index;
      }
    }
  }

  void Insert(uint64_t hash, size_t index) {
    if (2 * ++used_ > slots_.size()) {
      const auto old =
          std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
      for (const Slot& slot : old) {
        if (slot.index != kAbsent) Place(slot);
      }
    }
    Place({hash, index});
  }

 private:
  struct Slot {
    uint64_t hash = 0;
    size_t index = kAbsent;
  };

  void Place(const Slot& slot) {
    size_t at = slot.hash;
    while (slots_[at & (slots_.size() - 1)].index != kAbsent) ++at;
    slots_[at & (slots_.size() - 1)] = slot;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(16);
  size_t used_ = 0;
};

}  // namespace plumbline::inlining::internal

#endif  // DECODERS_INLINING_INDEX_TABLE_H_
