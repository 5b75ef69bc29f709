#ifndef DECODERS_SUPPORT_INTERNER_H_
#define DECODERS_SUPPORT_INTERNER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "decoders/support/hash.h"

namespace plumbline::support {

/// Numbers distinct sequences from 0, and keeps them end to end in one array.
/// It holds up to 2^31 of them.
template <typename T>
class Interner {
  static_assert(std::has_unique_object_representations_v<T>);

 public:
  /// The number of `sequence`. A new one gets the old size().
  uint32_t Intern(std::span<const T> sequence) {
    const auto hash =
        static_cast<uint32_t>(hasher_.Bytes(std::as_bytes(sequence)));
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    for (; slots_[at].number != kFree; at = (at + 1) & mask) {
      if (slots_[at].hash != hash) continue;
      const std::span<const T> held = (*this)[slots_[at].number];
      const bool same = std::equal(held.begin(), held.end(), sequence.begin(),
                                   sequence.end());
      if (same) return slots_[at].number;
    }
    const uint32_t number = size();
    slots_[at] = {hash, number};
    elements_.insert(elements_.end(), sequence.begin(), sequence.end());
    bounds_.push_back(elements_.size());
    if (size() > slots_.size() / 2) Grow();
    return number;
  }

  /// Valid until the next Intern().
  std::span<const T> operator[](uint32_t number) const {
    return {elements_.data() + bounds_[number],
            bounds_[number + 1] - bounds_[number]};
  }

  [[nodiscard]] uint32_t size() const {
    return static_cast<uint32_t>(bounds_.size() - 1);
  }

 private:
  static constexpr uint32_t kFree = UINT32_MAX;

  struct Slot {
    uint32_t hash = 0;
    uint32_t number = kFree;
  };

  void Grow() {
    std::vector<Slot> slots(slots_.size() * 2);
    const size_t mask = slots.size() - 1;
    for (const Slot slot : slots_) {
      if (slot.number == kFree) continue;
      size_t at = slot.hash & mask;
      while (slots[at].number != kFree) at = (at + 1) & mask;
      slots[at] = slot;
    }
    slots_.swap(slots);
  }

  Hasher hasher_;
  std::vector<Slot> slots_ = std::vector<Slot>(8);  // At most half are taken.
  std::vector<T> elements_;
  std::vector<size_t> bounds_ = {0};
};

}  // namespace plumbline::support

#endif  // DECODERS_SUPPORT_INTERNER_H_
