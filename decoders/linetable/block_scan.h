// Scans a location table 64 bytes at a time.
//
// It passes over a block, or finds an entry in it, only when it has shown the
// whole block to be valid. It stops at anything unusual and leaves that to
// ReadLocation, so every error is the scalar code's.
//
// Each processor has its own Scanner, which sorts the bytes and does the sums:
// see avx2.cc and neon.cc. What is valid is decided here.
#ifndef DECODERS_LINETABLE_BLOCK_SCAN_H_
#define DECODERS_LINETABLE_BLOCK_SCAN_H_

#include <algorithm>
#include <bit>
#include <cstdint>

#include "formats.h"

// Inlined into a path's own function, this code gets that path's instructions,
// such as popcnt. Left as a call, it would not.
#define PLUMBLINE_INLINE __attribute__((always_inline))

namespace plumbline::linetable::internal {

inline constexpr size_t kBlockSize = 64;
/// A shorter tail is left to the scalar code, so a path may read four bytes at
/// once.
inline constexpr size_t kShortestBlock = 4;
/// So is a code unit this far into its block, so a path may count in bytes.
inline constexpr int kMostUnits = 255;
/// Three bytes move the line by at most 2,047, so this many are one step in the
/// sense of IsFarFromOverflow.
inline constexpr size_t kLongestScan = 8192;

/// A set of a block's bytes: bit i stands for byte i.
using Mask = uint64_t;

constexpr int FirstOf(Mask mask) { return std::countr_zero(mask); }
constexpr int LastOf(Mask mask) { return 63 - std::countl_zero(mask); }

/// A block's bytes, by what they are. Past the table's end, none is anything.
struct Forms {
  Mask heads;  ///< Those that are in none of the next four have a short form.
  Mask one_line;
  Mask no_columns;
  Mask long_form;
  Mask no_line;
  Mask continues;  ///< Payloads that, in a varint, say that more follow.
};

/// The first byte at which the entries are malformed, or their numbers large.
/// `starts` is the heads, and the table's end.
PLUMBLINE_INLINE inline int FirstUnusual(const Forms& is, Mask starts) {
  // From the byte before each varint to its last. The addition carries through
  // the bytes that continue it.
  const auto over_varint = [&](Mask before) PLUMBLINE_INLINE {
    return (2 * before + is.continues) & ~is.continues;
  };
  const Mask has_delta = is.no_columns | is.long_form;
  const Mask short_form = is.heads ^ (has_delta | is.one_line | is.no_line);
  // Each head's form says where its entry ends, and so where the next must be.
  const Mask last_bytes =
      over_varint(over_varint(over_varint(over_varint(is.long_form))) |
                  is.no_columns) |
      is.no_line | short_form << 1 | is.one_line << 2;
  // Deltas of two bytes, and other varints of three, cannot overflow anything.
  const Mask long_varint =
      is.continues & is.continues << 1 & (has_delta | is.continues) << 2;
  return FirstOf(((2 * last_bytes + 1) ^ starts) | long_varint);
}

/// How far a scan came.
struct Scanned {
  uint32_t byte = 0;  ///< The covering entry's, or else the first not passed.
  int32_t lines = 0;  ///< With the covering entry's delta.
  int32_t units = 0;  ///< Of the blocks that it passed over.
  bool found = false;
};

/// Looks for the entry with code unit `unit`, in up to kLongestScan bytes.
///
/// A Scanner has:
/// - Load(data, size), which reads min(size, kBlockSize) bytes and no other;
///   `size` is at least kShortestBlock;
/// - Sort() and Units(), the block's Forms and the units of all its heads;
/// - PassOver(end), which takes the entries that start before that byte;
/// - PassUpTo(unit), which takes those up to the one that has that unit, and
///   gives its head; `unit` is below kMostUnits;
/// - Lines(), for how far all the entries that it took move the line.
template <typename Scanner>
PLUMBLINE_INLINE inline Scanned ScanBlocks(std::span<const uint8_t> bytes,
                                           int32_t unit) {
  Scanner scanner;
  const uint8_t* data = bytes.data();
  int32_t left = unit;
  for (size_t size = bytes.size(); size >= kShortestBlock;) {
    scanner.Load(data, size);
    const Forms forms = scanner.Sort();
    Mask starts = forms.heads;
    int units = scanner.Units();
    if (size < kBlockSize) {
      starts |= Mask{1} << size;
    } else {
      // The block may cut its last entry, which is left for the next.
      units -= UnitsOf(data[LastOf(starts | 1)]);
    }
    const int end = LastOf(starts | 1);
    if (end == 0 || FirstUnusual(forms, starts) <= end) break;
    if (left < units) {
      if (left >= kMostUnits) break;
      const uint8_t* head = data + scanner.PassUpTo(left);
      return {static_cast<uint32_t>(head - bytes.data()), scanner.Lines(),
              unit - left, true};
    }
    scanner.PassOver(end);
    data += end;
    size -= end;
    left -= units;
  }
  return {static_cast<uint32_t>(data - bytes.data()), scanner.Lines(),
          unit - left};
}

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_BLOCK_SCAN_H_
