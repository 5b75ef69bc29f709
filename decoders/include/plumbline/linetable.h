// Decodes CPython's line tables (`co_lnotab` and `co_linetable`), 2.7 to 3.15.
//
// Any bytes are acceptable input. Nothing here allocates, locks, throws or
// reads outside the table, so all of it is safe in a signal handler.
#ifndef PLUMBLINE_LINETABLE_H_
#define PLUMBLINE_LINETABLE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace plumbline::linetable {

enum class Format : uint8_t {
  kUnsignedLnotab,  ///< 2.7 to 3.5
  kSignedLnotab,    ///< 3.6 to 3.9
  kRanges,          ///< 3.10
  kLocations,       ///< 3.11 to 3.15
};

/// The format of `python`, given as 100 * major + minor, if it is known.
[[nodiscard]] constexpr std::optional<Format> FormatOf(int python) noexcept {
  if (python >= 311 && python <= 315) return Format::kLocations;
  if (python == 310) return Format::kRanges;
  if (python >= 306 && python <= 309) return Format::kSignedLnotab;
  if (python == 207 || (python >= 300 && python <= 305)) {
    return Format::kUnsignedLnotab;
  }
  return std::nullopt;
}

/// A view of one code object's table. It does not own the bytes.
struct Table {
  Format format = Format::kLocations;
  std::span<const uint8_t> bytes;
  int32_t first_line = 1;  ///< `co_firstlineno`
};

/// Line 0 and negative lines are real answers. Only location tables have the
/// other fields; columns count UTF-8 bytes from 0.
struct Position {
  int32_t line = 0;
  std::optional<int32_t> end_line;
  std::optional<int32_t> column;
  std::optional<int32_t> end_column;

  friend bool operator==(const Position&, const Position&) = default;
};

enum class ErrorKind : uint8_t {
  kTruncated,      ///< The table ends inside an entry.
  kBadHead,        ///< An entry's first byte has bit 7 clear.
  kBadPayload,     ///< A later byte of an entry has bit 7 set.
  kVarintTooLong,  ///< Over six bytes, or 2^32 and more.
  kOverflow,       ///< A line, column or address leaves int32_t.
  kOddLength,      ///< A table of pairs ends in half a pair.
};

/// A static string such as "truncated" or "bad_head".
[[nodiscard]] const char* Name(ErrorKind kind) noexcept;

struct Error {
  ErrorKind kind = ErrorKind::kTruncated;
  /// The offending byte; for kTruncated and kOverflow, the entry's first.
  size_t byte = 0;

  friend bool operator==(const Error&, const Error&) = default;
};

enum class Status : uint8_t {
  kFound,
  kNoLine,      ///< The instruction belongs to no source line.
  kNotCovered,  ///< The table ends before the offset (3.10 and later).
  kMalformed,
};

template <typename T>
struct Result {
  Status status = Status::kNotCovered;
  T value{};      ///< Holds the answer when `status` is kFound.
  Error error{};  ///< Holds the cause when `status` is kMalformed.

  [[nodiscard]] bool found() const noexcept { return status == Status::kFound; }
  friend bool operator==(const Result&, const Result&) = default;
};

/// The code that scans a table. All paths give the same results, and
/// one that this processor cannot run is taken as kScalar.
enum class Path : uint8_t { kScalar, kAvx2, kNeon };

/// The fastest that this processor can run.
[[nodiscard]] Path DefaultPath() noexcept;

/// Finds the source position of the instruction at byte `offset`.
///
/// Checks every entry up to the one that covers `offset`, and none after it,
/// so a table with a torn tail still answers for its head. A table of pairs
/// with an odd length answers nowhere. A negative offset is a frame that has
/// not started: the answer is the first line, whatever the table holds.
[[nodiscard]] Result<Position> Lookup(const Table& table, int32_t offset,
                                      Path path = DefaultPath()) noexcept;

/// Like Lookup, with the same checks, for callers that need only the line.
[[nodiscard]] Result<int32_t> LookupLine(const Table& table, int32_t offset,
                                         Path path = DefaultPath()) noexcept;

/// Checks every entry, and returns the first fault.
[[nodiscard]] std::optional<Error> Validate(const Table& table) noexcept;

/// How an entry is written.
enum class Form : uint8_t {
  kImplicit,   ///< lnotab: the range before the first pair. It has no bytes.
  kPair,       ///< lnotab and 3.10
  kShort,      ///< The same line, columns in one byte.
  kOneLine,    ///< Up to two lines on, columns in two bytes.
  kNoColumns,  ///< Any line, no columns.
  kLong,       ///< Any position.
  kNoLine,
};

/// A run of bytecode with one position. It may be empty: zero-width pairs carry
/// line deltas that one byte cannot.
struct Entry {
  Form form = Form::kImplicit;
  size_t first_byte = 0;  ///< Where the entry is in the table.
  size_t byte_count = 0;
  int32_t start = 0;  ///< The first bytecode offset covered.
  /// One past the last offset. An lnotab's last entry has no end.
  std::optional<int32_t> end;
  std::optional<Position> position;  ///< Empty for no line.

  [[nodiscard]] bool Covers(int32_t offset) const noexcept {
    return offset >= start && (!end || offset < *end);
  }
};

/// Reads a table's entries in order:
///
///     EntryReader reader(table);
///     while (std::optional<Entry> entry = reader.Next()) Use(*entry);
///     if (reader.error()) Report(*reader.error());
class EntryReader {
 public:
  explicit EntryReader(const Table& table) noexcept;

  /// The next entry, or nothing at the table's end or its first fault.
  [[nodiscard]] std::optional<Entry> Next() noexcept;

  /// Why Next gave nothing, if the table is malformed.
  [[nodiscard]] const std::optional<Error>& error() const noexcept {
    return error_;
  }

 private:
  std::optional<Entry> NextLnotab() noexcept;
  std::optional<Entry> NextRange() noexcept;
  std::optional<Entry> NextLocation() noexcept;

  Table table_;
  size_t byte_ = 0;
  int64_t address_ = 0;
  int64_t line_;
  bool gave_implicit_ = false;
  std::optional<Error> error_;
};

}  // namespace plumbline::linetable

#endif  // PLUMBLINE_LINETABLE_H_
