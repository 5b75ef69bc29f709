// The lookups themselves. They are inline so that the C API pays for no second
// call: on a typical table, a call is a fair part of the work.
#ifndef DECODERS_LINETABLE_LOOKUP_H_
#define DECODERS_LINETABLE_LOOKUP_H_

#include <atomic>

#include "block_scan.h"
#include "formats.h"
#include "plumbline/linetable.h"
#include "vector_scan.h"

namespace plumbline::linetable::internal {

/// Asks the processor once. Two threads, or a thread and its signal handler,
/// may both ask; they store the same answer, so no lock is needed.
inline Path BestPath() {
  if constexpr (kVectorPath != Path::kScalar) {
    static constinit std::atomic<int> known{-1};
    if (known.load(std::memory_order_relaxed) < 0) [[unlikely]] {
      const Path best = CanRunVectors() ? kVectorPath : Path::kScalar;
      known.store(static_cast<int>(best), std::memory_order_relaxed);
    }
    return static_cast<Path>(known.load(std::memory_order_relaxed));
  }
  return Path::kScalar;
}

// Each path's scans. The scalar path's leave everything to the code below.

// Whether it found the covering entry. If so, `cursor` has its first byte and
// its line. If not, `cursor` is at the block that stopped the scan.
[[gnu::always_inline]] inline bool ScanBlocksOn(Path path,
                                                std::span<const uint8_t> bytes,
                                                Cursor& cursor,
                                                int32_t offset) {
  if constexpr (kVectorPath != Path::kScalar) {
    if (path != kVectorPath || !IsFarFromOverflow(cursor)) return false;
    const Scanned scanned = ScanBlocksWithVectors(
        bytes.subspan(cursor.byte,
                      std::min(bytes.size() - cursor.byte, kLongestScan)),
        static_cast<int32_t>((offset - cursor.address) >> 1));
    cursor = {cursor.byte + scanned.byte, cursor.address + 2 * scanned.units,
              cursor.line + scanned.lines};
    return scanned.found;
  }
  return false;
}

inline std::optional<int32_t> ScanPairsOn(Path path, const Table& table,
                                          int32_t offset) {
  if constexpr (kVectorPath != Path::kScalar) {
    if (path == kVectorPath) return ScanPairsWithVectors(table, offset);
  }
  return std::nullopt;
}

inline Result<int32_t> Found(int64_t line) {
  return {Status::kFound, static_cast<int32_t>(line)};
}

inline Result<int32_t> Overflow(size_t byte) {
  return {Status::kMalformed, 0, {ErrorKind::kOverflow, byte}};
}

template <Format Which>
Result<int32_t> LookupLnotab(const Table& table, int32_t offset) {
  int64_t left = offset;
  int32_t line = table.first_line;
  for (size_t byte = 0; byte < table.bytes.size(); byte += 2) {
    left -= table.bytes[byte];
    if (left < 0) break;
    const int delta = LnotabDelta(Which, table.bytes[byte + 1]);
    if (__builtin_add_overflow(line, delta, &line)) return Overflow(byte);
  }
  return Found(line);
}

inline Result<int32_t> LookupRanges(const Table& table, int32_t offset) {
  int64_t address = 0;
  int32_t line = table.first_line;
  for (size_t byte = 0; byte < table.bytes.size(); byte += 2) {
    const uint8_t delta = table.bytes[byte + 1];
    const bool has_line = delta != kNoLineDelta;
    address += table.bytes[byte];
    if (__builtin_add_overflow(line, has_line ? SignedDelta(delta) : 0, &line))
      return Overflow(byte);
    if (address > offset) {
      if (!FitsInt32(address)) return Overflow(byte);
      return has_line ? Found(line) : Result<int32_t>{Status::kNoLine};
    }
  }
  return {Status::kNotCovered};
}

inline Result<int32_t> LineOfEntry(uint8_t head, int64_t line) {
  return CodeOf(head) == kNoLineCode ? Result<int32_t>{Status::kNoLine}
                                     : Found(line);
}

// Goes on from where a scan stopped. Out of line, as few lookups come here.
[[gnu::noinline]] inline Result<int32_t> ResumeLocations(
    std::span<const uint8_t> bytes, Cursor at, int32_t offset, Path path,
    const uint8_t*& head) {
  do {
    if (at.byte == bytes.size()) return {Status::kNotCovered};
    // All of the block that stopped the scan, so that no byte is scanned twice.
    const size_t end = std::min(bytes.size(), at.byte + kBlockSize);
    while (at.byte < end) {
      head = &bytes[at.byte];
      LocationFields unused;
      if (const auto error = ReadLocation(bytes, at, unused)) {
        return {Status::kMalformed, 0, *error};
      }
      if (at.address > offset) return LineOfEntry(*head, at.line);
    }
  } while (!ScanBlocksOn(path, bytes, at, offset));
  head = &bytes[at.byte];
  return LineOfEntry(*head, at.line);
}

/// Finds the line. If an entry of a location table gave it, `head` is that
/// entry's. `path` is one that this processor can run.
[[gnu::always_inline]] inline Result<int32_t> Find(const Table& table,
                                                   int32_t offset, Path path,
                                                   const uint8_t*& head) {
  head = nullptr;
  if (offset < 0) return Found(table.first_line);
  if (table.format == Format::kLocations) {
    Cursor at{0, 0, table.first_line};
    if (!ScanBlocksOn(path, table.bytes, at, offset))
      return ResumeLocations(table.bytes, at, offset, path, head);
    head = &table.bytes[at.byte];
    return LineOfEntry(*head, at.line);
  }
  if (const auto error = CheckPairing(table))
    return {Status::kMalformed, 0, *error};
  if (const auto line = ScanPairsOn(path, table, offset)) return Found(*line);
  if (table.format == Format::kRanges) return LookupRanges(table, offset);
  return table.format == Format::kSignedLnotab
             ? LookupLnotab<Format::kSignedLnotab>(table, offset)
             : LookupLnotab<Format::kUnsignedLnotab>(table, offset);
}

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_LOOKUP_H_
