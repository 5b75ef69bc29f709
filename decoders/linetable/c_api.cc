#include "index.h"
#include "lookup.h"
#include "plumbline/linetable.h"
#include "plumbline/plumbline.h"

namespace {

namespace linetable = plumbline::linetable;
using linetable::ErrorKind;
using linetable::Status;

// The two sets of enumerators convert by value.
static_assert(static_cast<int>(Status::kFound) == PLUMBLINE_OK &&
              static_cast<int>(Status::kNoLine) == PLUMBLINE_NO_LINE &&
              static_cast<int>(Status::kNotCovered) == PLUMBLINE_NOT_COVERED &&
              static_cast<int>(Status::kMalformed) == PLUMBLINE_MALFORMED);
static_assert(static_cast<int>(ErrorKind::kTruncated) == PLUMBLINE_TRUNCATED &&
              static_cast<int>(ErrorKind::kBadHead) == PLUMBLINE_BAD_HEAD &&
              static_cast<int>(ErrorKind::kBadPayload) ==
                  PLUMBLINE_BAD_PAYLOAD &&
              static_cast<int>(ErrorKind::kVarintTooLong) ==
                  PLUMBLINE_VARINT_TOO_LONG &&
              static_cast<int>(ErrorKind::kOverflow) == PLUMBLINE_OVERFLOW &&
              static_cast<int>(ErrorKind::kOddLength) == PLUMBLINE_ODD_LENGTH);

plumbline_status Malformed(const linetable::Error& cause,
                           plumbline_error* error) {
  if (error != nullptr) {
    *error = {static_cast<plumbline_error_kind>(cause.kind), cause.byte};
  }
  return PLUMBLINE_MALFORMED;
}

plumbline_status GiveLine(const linetable::Result<int32_t>& result,
                          int32_t* line) {
  if (!result.found()) [[unlikely]]
    return static_cast<plumbline_status>(result.status);
  if (line != nullptr) *line = result.value;
  return PLUMBLINE_OK;
}

}  // namespace

plumbline_status plumbline_lookup_line(int python, const uint8_t* table,
                                       size_t size, int32_t first_line,
                                       int32_t offset, int32_t* line) {
  const auto format = linetable::FormatOf(python);
  if (!format) return PLUMBLINE_UNSUPPORTED;
  namespace internal = linetable::internal;
  const uint8_t* head = nullptr;
  return GiveLine(internal::Find({*format, {table, size}, first_line}, offset,
                                 internal::BestPath(), head),
                  line);
}

void plumbline_lookup_lines(int python, plumbline_query* queries,
                            size_t count) {
  // About as many misses as a processor can have under way.
  constexpr size_t kAhead = 8;
  constexpr size_t kCacheLine = 64;
  for (size_t i = 0; i < count + kAhead; ++i) {
    if (i < count) {
      // A table has about half as many bytes as its bytecode.
      const size_t needed = std::min<size_t>(
          queries[i].size,
          static_cast<uint32_t>(queries[i].offset) / 2 + kCacheLine);
      for (size_t line = 0; line < 3; ++line)
        __builtin_prefetch(queries[i].table +
                           std::min(line * kCacheLine, needed));
    }
    if (i < kAhead) continue;
    plumbline_query& query = queries[i - kAhead];
    query.status =
        plumbline_lookup_line(python, query.table, query.size, query.first_line,
                              query.offset, &query.line);
  }
}

plumbline_status plumbline_lookup_position(int python, const uint8_t* table,
                                           size_t size, int32_t first_line,
                                           int32_t offset,
                                           plumbline_position* position,
                                           plumbline_error* error) {
  const auto format = linetable::FormatOf(python);
  if (!format) return PLUMBLINE_UNSUPPORTED;
  const auto result =
      linetable::Lookup({*format, {table, size}, first_line}, offset);
  if (result.status == Status::kMalformed)
    return Malformed(result.error, error);
  if (result.found() && position != nullptr) {
    const linetable::Position& found = result.value;
    *position = {found.line,
                 found.end_line.value_or(0),
                 found.column.value_or(0),
                 found.end_column.value_or(0),
                 static_cast<uint8_t>(found.end_line.has_value()),
                 static_cast<uint8_t>(found.column.has_value()),
                 static_cast<uint8_t>(found.end_column.has_value())};
  }
  return static_cast<plumbline_status>(result.status);
}

plumbline_status plumbline_validate(int python, const uint8_t* table,
                                    size_t size, int32_t first_line,
                                    plumbline_error* error) {
  const auto format = linetable::FormatOf(python);
  if (!format) return PLUMBLINE_UNSUPPORTED;
  const auto cause = linetable::Validate({*format, {table, size}, first_line});
  return cause ? Malformed(*cause, error) : PLUMBLINE_OK;
}

size_t plumbline_index_build(int python, const uint8_t* table, size_t size,
                             int32_t first_line, uint8_t* index,
                             size_t capacity) {
  const auto format = linetable::FormatOf(python);
  if (!format) return 0;
  return linetable::internal::BuildIndex({*format, {table, size}, first_line},
                                         {index, capacity});
}

plumbline_status plumbline_index_lookup_line(const uint8_t* index,
                                             int32_t offset, int32_t* line) {
  return GiveLine(linetable::internal::LookupInIndex(index, offset), line);
}

const char* plumbline_error_name(plumbline_error_kind kind) {
  return linetable::Name(static_cast<ErrorKind>(kind));
}
