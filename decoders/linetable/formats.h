// The bytes of each format. The lookups and the entry reader both build on it.
#ifndef DECODERS_LINETABLE_FORMATS_H_
#define DECODERS_LINETABLE_FORMATS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "plumbline/linetable.h"

namespace plumbline::linetable::internal {

// Running sums are 64 bits wide and checked after each entry, and no entry adds
// more than 2^32, so the sums themselves cannot overflow.
constexpr bool FitsInt32(int64_t value) {
  return value >= INT32_MIN && value <= INT32_MAX;
}

/// The state between two entries.
struct Cursor {
  size_t byte = 0;
  int64_t address = 0;
  int64_t line = 0;
};

/// Whether a vector scan may take its next step with no check for overflow. A
/// step moves the address and the line, end lines included, by less than 2^23.
constexpr bool IsFarFromOverflow(const Cursor& cursor) {
  constexpr int64_t kSafe = INT32_MAX - (1 << 23);
  return cursor.address < kSafe && cursor.line < kSafe && cursor.line > -kSafe;
}

// ---- Tables of pairs, up to 3.10.

inline constexpr uint8_t kNoLineDelta = 0x80;  // 3.10

inline std::optional<Error> CheckPairing(const Table& table) {
  if (table.format == Format::kLocations || table.bytes.size() % 2 == 0) {
    return std::nullopt;
  }
  return Error{ErrorKind::kOddLength, table.bytes.size() - 1};
}

constexpr int SignedDelta(uint8_t byte) { return (byte ^ 0x80) - 0x80; }

constexpr int LnotabDelta(Format format, uint8_t byte) {
  return format == Format::kUnsignedLnotab ? byte : SignedDelta(byte);
}

// ---- Location tables, from 3.11. A head is 1CCCCLLL: a code, and the number
// of two-byte code units less one.

inline constexpr uint8_t kHeadBit = 0x80;
inline constexpr int kOneLineCode = 10;  // To 12; below it, the short forms.
inline constexpr int kNoColumnsCode = 13;
inline constexpr int kLongCode = 14;
inline constexpr int kNoLineCode = 15;

constexpr int CodeOf(uint8_t head) { return head >> 3 & 15; }
constexpr int UnitsOf(uint8_t head) { return (head & 7) + 1; }
constexpr int64_t SignedVarint(int64_t value) {
  return (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

/// The rest of what an entry says. Negative columns are missing.
struct LocationFields {
  Form form = Form::kNoLine;
  int64_t line_span = 0;
  int64_t column = -1;
  int64_t end_column = -1;
};

/// Reads the payload of one entry. After a fault it reads only zeros, so the
/// caller checks once, at the end.
class Payload {
 public:
  Payload(std::span<const uint8_t> bytes, size_t head)
      : bytes_(bytes), head_(head), next_(head + 1) {}

  int Byte() {
    if (error_) return 0;
    if (next_ == bytes_.size()) return Fail(ErrorKind::kTruncated, head_);
    if (bytes_[next_] >= kHeadBit) return Fail(ErrorKind::kBadPayload, next_);
    return bytes_[next_++];
  }

  /// Six bits a byte, lowest first; bit 6 says that more follow.
  int64_t Varint() {
    // The sixth byte has room for two bits, and cannot say that more follow.
    constexpr int kLastShift = 30;
    int64_t value = 0;
    for (int shift = 0;; shift += 6) {
      const int64_t byte = Byte();
      if (shift == kLastShift && byte > 3) {
        return Fail(ErrorKind::kVarintTooLong, next_ - 1);
      }
      value |= (byte & 63) << shift;
      if (byte < 64) return value;
    }
  }

  [[nodiscard]] size_t end() const { return next_; }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }

 private:
  int Fail(ErrorKind kind, size_t byte) {
    error_ = Error{kind, byte};
    return 0;
  }

  std::span<const uint8_t> bytes_;
  size_t head_;
  size_t next_;
  std::optional<Error> error_;
};

/// Reads the entry at `cursor`, which is inside `bytes`, and moves past it.
[[gnu::always_inline]] inline std::optional<Error> ReadLocation(
    std::span<const uint8_t> bytes, Cursor& cursor, LocationFields& fields) {
  const uint8_t head = bytes[cursor.byte];
  if (head < kHeadBit) return Error{ErrorKind::kBadHead, cursor.byte};
  const int code = CodeOf(head);
  Payload payload(bytes, cursor.byte);
  int64_t line = cursor.line;
  fields = {};
  if (code < kOneLineCode) {
    const int columns = payload.Byte();
    fields.form = Form::kShort;
    fields.column = code << 3 | columns >> 4;
    fields.end_column = fields.column + (columns & 15);
  } else if (code < kNoColumnsCode) {
    line += code - kOneLineCode;
    fields.form = Form::kOneLine;
    fields.column = payload.Byte();
    fields.end_column = payload.Byte();
  } else if (code == kNoColumnsCode) {
    line += SignedVarint(payload.Varint());
    fields.form = Form::kNoColumns;
  } else if (code == kLongCode) {
    line += SignedVarint(payload.Varint());
    fields.form = Form::kLong;
    fields.line_span = payload.Varint();
    fields.column = payload.Varint() - 1;
    fields.end_column = payload.Varint() - 1;
  }
  if (payload.error()) return payload.error();

  const int64_t address = cursor.address + 2 * UnitsOf(head);
  if (!FitsInt32(line) || !FitsInt32(line + fields.line_span) ||
      !FitsInt32(fields.column) || !FitsInt32(fields.end_column) ||
      !FitsInt32(address)) {
    return Error{ErrorKind::kOverflow, cursor.byte};
  }
  cursor = {payload.end(), address, line};
  return std::nullopt;
}

/// For an entry that ReadLocation accepted, and that has a line.
inline Position PositionOf(int64_t line, const LocationFields& fields) {
  Position position{static_cast<int32_t>(line),
                    static_cast<int32_t>(line + fields.line_span)};
  if (fields.column >= 0) position.column = static_cast<int32_t>(fields.column);
  if (fields.end_column >= 0) {
    position.end_column = static_cast<int32_t>(fields.end_column);
  }
  return position;
}

}  // namespace plumbline::linetable::internal

#endif  // DECODERS_LINETABLE_FORMATS_H_
