#include "formats.h"
#include "plumbline/linetable.h"

namespace plumbline::linetable {
namespace {

using internal::FitsInt32;

Result<int32_t> Found(int64_t line) {
  return {Status::kFound, static_cast<int32_t>(line)};
}

Result<int32_t> Overflow(size_t byte) {
  return {Status::kMalformed, 0, {ErrorKind::kOverflow, byte}};
}

Result<int32_t> LookupLnotab(const Table& table, int32_t offset) {
  int64_t address = 0;
  int64_t line = table.first_line;
  for (size_t byte = 0; byte < table.bytes.size(); byte += 2) {
    address += table.bytes[byte];
    if (address > offset) break;
    line += internal::LnotabDelta(table.format, table.bytes[byte + 1]);
    if (!FitsInt32(line)) return Overflow(byte);
  }
  return Found(line);
}

Result<int32_t> LookupRanges(const Table& table, int32_t offset) {
  int64_t address = 0;
  int64_t line = table.first_line;
  for (size_t byte = 0; byte < table.bytes.size(); byte += 2) {
    const uint8_t delta = table.bytes[byte + 1];
    const bool has_line = delta != internal::kNoLineDelta;
    address += table.bytes[byte];
    line += has_line ? internal::SignedDelta(delta) : 0;
    if (!FitsInt32(line)) return Overflow(byte);
    if (address > offset) {
      if (!FitsInt32(address)) return Overflow(byte);
      return has_line ? Found(line) : Result<int32_t>{Status::kNoLine};
    }
  }
  return {Status::kNotCovered};
}

Result<int32_t> LookupLocations(const Table& table, int32_t offset,
                                internal::LocationFields& fields) {
  internal::Cursor cursor{0, 0, table.first_line};
  while (cursor.byte < table.bytes.size()) {
    if (const auto error = ReadLocation(table.bytes, cursor, fields)) {
      return {Status::kMalformed, 0, *error};
    }
    if (cursor.address > offset) {
      if (fields.form == Form::kNoLine) return {Status::kNoLine};
      return Found(cursor.line);
    }
  }
  return {Status::kNotCovered};
}

}  // namespace

Result<int32_t> LookupLine(const Table& table, int32_t offset) noexcept {
  if (offset < 0) return Found(table.first_line);
  if (table.format == Format::kLocations) {
    internal::LocationFields fields;
    return LookupLocations(table, offset, fields);
  }
  if (const auto error = internal::CheckPairing(table)) {
    return {Status::kMalformed, 0, *error};
  }
  return table.format == Format::kRanges ? LookupRanges(table, offset)
                                         : LookupLnotab(table, offset);
}

Result<Position> Lookup(const Table& table, int32_t offset) noexcept {
  if (offset < 0 || table.format != Format::kLocations) {
    const Result<int32_t> line = LookupLine(table, offset);
    return {line.status, {line.value}, line.error};
  }
  internal::LocationFields fields;
  const Result<int32_t> line = LookupLocations(table, offset, fields);
  if (!line.found()) return {line.status, {}, line.error};
  return {Status::kFound, internal::PositionOf(line.value, fields)};
}

}  // namespace plumbline::linetable
