#include "formats.h"
#include "plumbline/linetable.h"

namespace plumbline::linetable {

using internal::FitsInt32;

EntryReader::EntryReader(const Table& table) noexcept
    : table_(table),
      line_(table.first_line),
      error_(internal::CheckPairing(table)) {}

std::optional<Entry> EntryReader::Next() noexcept {
  if (error_) return std::nullopt;
  if (table_.format == Format::kLocations) return NextLocation();
  return table_.format == Format::kRanges ? NextRange() : NextLnotab();
}

// A pair starts a range, and the next pair's address delta ends it.
std::optional<Entry> EntryReader::NextLnotab() noexcept {
  const std::span<const uint8_t> bytes = table_.bytes;
  Entry entry;
  if (gave_implicit_) {
    if (byte_ == bytes.size()) return std::nullopt;
    address_ += bytes[byte_];
    line_ += internal::LnotabDelta(table_.format, bytes[byte_ + 1]);
    if (!FitsInt32(line_) || !FitsInt32(address_)) {
      error_ = Error{ErrorKind::kOverflow, byte_};
      return std::nullopt;
    }
    entry = {Form::kPair, byte_, 2, static_cast<int32_t>(address_)};
    byte_ += 2;
  }
  gave_implicit_ = true;
  if (byte_ < bytes.size() && FitsInt32(address_ + bytes[byte_])) {
    entry.end = entry.start + bytes[byte_];
  }
  entry.position = Position{static_cast<int32_t>(line_)};
  return entry;
}

std::optional<Entry> EntryReader::NextRange() noexcept {
  if (byte_ == table_.bytes.size()) return std::nullopt;
  const uint8_t delta = table_.bytes[byte_ + 1];
  Entry entry{Form::kNoLine, byte_, 2, static_cast<int32_t>(address_)};
  address_ += table_.bytes[byte_];
  if (delta != internal::kNoLineDelta) {
    line_ += internal::SignedDelta(delta);
    entry.form = Form::kPair;
    entry.position = Position{static_cast<int32_t>(line_)};
  }
  if (!FitsInt32(line_) || !FitsInt32(address_)) {
    error_ = Error{ErrorKind::kOverflow, byte_};
    return std::nullopt;
  }
  entry.end = static_cast<int32_t>(address_);
  byte_ += 2;
  return entry;
}

std::optional<Entry> EntryReader::NextLocation() noexcept {
  if (byte_ == table_.bytes.size()) return std::nullopt;
  internal::Cursor cursor{byte_, address_, line_};
  internal::LocationFields fields;
  error_ = internal::ReadLocation(table_.bytes, cursor, fields);
  if (error_) return std::nullopt;
  Entry entry{fields.form, byte_, cursor.byte - byte_,
              static_cast<int32_t>(address_),
              static_cast<int32_t>(cursor.address)};
  if (fields.form != Form::kNoLine) {
    entry.position = internal::PositionOf(cursor.line, fields);
  }
  byte_ = cursor.byte;
  address_ = cursor.address;
  line_ = cursor.line;
  return entry;
}

std::optional<Error> Validate(const Table& table) noexcept {
  EntryReader reader(table);
  while (reader.Next()) {
  }
  return reader.error();
}

const char* Name(ErrorKind kind) noexcept {
  constexpr const char* kNames[] = {"truncated",   "bad_head",
                                    "bad_payload", "varint_too_long",
                                    "overflow",    "odd_length"};
  const auto index = static_cast<size_t>(kind);
  return index < std::size(kNames) ? kNames[index] : "unknown";
}

}  // namespace plumbline::linetable
