// The builder's cache of PCs. Once it is warm, one lookup here is nearly all
// that a frame costs.
#ifndef DECODERS_INLINING_FRAME_TABLE_H_
#define DECODERS_INLINING_FRAME_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "decoders/support/hash.h"

namespace plumbline::inlining::internal {

/// What grouping needs to know of one PC, in half a cache line.
struct alignas(32) Frame {
  static constexpr uint32_t kAbsent = UINT32_MAX;

  uint64_t mapping = 0;
  uint64_t pc = 0;
  /// The parents that may follow it in a stack, as a part of a list of PCs.
  size_t first_mark = 0;
  uint16_t mark_count = 0;
  bool exit = false;
  uint32_t location = kAbsent;
};

/// Open addressing with linear probing. It is at most a quarter full, as a
/// second probe is a mispredicted branch.
class FrameTable {
 public:
  /// A frame whose location is kAbsent, if the PC is new.
  [[nodiscard]] const Frame& Find(uint64_t mapping, uint64_t pc) const {
    return slots_[SlotOf(mapping, pc)];
  }

  void Insert(const Frame& frame) {
    if (4 * ++used_ > slots_.size()) {
      const auto old =
          std::exchange(slots_, std::vector<Frame>(2 * slots_.size()));
      mask_ = slots_.size() - 1;
      for (const Frame& each : old) {
        if (each.location != Frame::kAbsent) Place(each);
      }
    }
    Place(frame);
  }

 private:
  [[nodiscard]] size_t SlotOf(uint64_t mapping, uint64_t pc) const {
    for (size_t at = hasher_.Words(pc, mapping);; ++at) {
      const Frame& slot = slots_[at & mask_];
      if (((slot.pc ^ pc) | (slot.mapping ^ mapping)) == 0 ||
          slot.location == Frame::kAbsent) {
        return at & mask_;
      }
    }
  }

  void Place(const Frame& frame) {
    slots_[SlotOf(frame.mapping, frame.pc)] = frame;
  }

  support::Hasher hasher_;
  std::vector<Frame> slots_ = std::vector<Frame>(16);
  size_t mask_ = slots_.size() - 1;
  size_t used_ = 0;
};

}  // namespace plumbline::inlining::internal

#endif  // DECODERS_INLINING_FRAME_TABLE_H_
