// A process's memory over one or more samples, as the protocol's file has it.
#ifndef TARGETS_FRAMES_IMAGE_H_
#define TARGETS_FRAMES_IMAGE_H_

#include <deque>
#include <map>

#include "targets/frames/ours.h"

namespace plumbline::targets::frames {

inline constexpr uint64_t kPage = 4096;

/// Bytes by their address. A read succeeds if its first byte is in a page that
/// has some, and all others are 0, so a walker may read whole structures.
struct Pages final : Memory {
  bool Read(uint64_t address, std::span<uint8_t> out) override;
  void Put(uint64_t address, std::span<const uint8_t> bytes);

  std::map<uint64_t, std::vector<uint8_t>> pages;  ///< By their numbers.
};

/// The memory during one sample. It may change after so many reads.
struct Moment final : Memory {
  bool Read(uint64_t address, std::span<uint8_t> out) override {
    return (reads++ < changes_after ? first : later).Read(address, out);
  }

  Pages first;
  Pages later;
  size_t changes_after = SIZE_MAX;
  size_t reads = 0;
};

/// Lines of "sample", "after READS" and "ADDRESS BYTES". Throws InputError.
std::deque<Moment> ParseImage(std::string_view text);

/// The lines of the last form, for one object.
std::string ImageLines(uint64_t address, std::span<const uint8_t> bytes);

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_IMAGE_H_
