// Reads, writes and merges profiles in pprof's format, profile.proto.
//
// Bad input is a returned Error. Only running out of memory throws.
#ifndef PLUMBLINE_PPROF_H_
#define PLUMBLINE_PPROF_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "plumbline/inlining.h"

namespace plumbline::pprof {

/// A position in one of a Profile's tables. The ids of a file become positions
/// when it is read; a record is written with its position plus 1 as its id.
using Index = uint32_t;

/// A position in Profile::strings. 0 is the empty string.
using StringIndex = uint32_t;

struct ValueType {
  StringIndex type = 0;
  StringIndex unit = 0;

  friend auto operator<=>(const ValueType&, const ValueType&) = default;
};

struct Mapping {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  StringIndex file = 0;
  StringIndex build_id = 0;
  bool has_functions = false;
  bool has_filenames = false;
  bool has_line_numbers = false;
  bool has_inline_frames = false;

  friend auto operator<=>(const Mapping&, const Mapping&) = default;
};

struct Function {
  StringIndex name = 0;
  StringIndex system_name = 0;
  StringIndex file = 0;
  int64_t start_line = 0;

  friend auto operator<=>(const Function&, const Function&) = default;
};

struct Line {
  Index function = 0;
  int64_t line = 0;
  int64_t column = 0;

  friend auto operator<=>(const Line&, const Line&) = default;
};

struct Location {
  std::optional<Index> mapping;
  uint64_t address = 0;
  bool is_folded = false;
  std::vector<Line> lines;  ///< Innermost first.

  friend bool operator==(const Location&, const Location&) = default;
  friend bool operator<(const Location& a, const Location& b) {
    return std::tie(a.mapping, a.address, a.is_folded, a.lines) <
           std::tie(b.mapping, b.address, b.is_folded, b.lines);
  }
};

/// Has either `text`, or `number` and perhaps `unit`.
struct Label {
  StringIndex key = 0;
  StringIndex text = 0;
  int64_t number = 0;
  StringIndex unit = 0;

  friend auto operator<=>(const Label&, const Label&) = default;
};

struct Sample {
  std::vector<Index> locations;  ///< Leaf first.
  std::vector<Label> labels;
  std::vector<int64_t> values;  ///< One for each sample type.

  friend bool operator==(const Sample&, const Sample&) = default;
  friend bool operator<(const Sample& a, const Sample& b) {
    return std::tie(a.locations, a.labels, a.values) <
           std::tie(b.locations, b.labels, b.values);
  }
};

struct Profile {
  std::vector<std::string> strings = {""};
  std::vector<ValueType> sample_types;
  std::vector<Mapping> mappings;  ///< The first is the main binary.
  std::vector<Function> functions;
  std::vector<Location> locations;
  std::vector<Sample> samples;
  std::vector<StringIndex> comments;
  ValueType period_type;
  int64_t period = 0;
  int64_t time_nanos = 0;
  int64_t duration_nanos = 0;
  StringIndex drop_frames = 0;
  StringIndex keep_frames = 0;
  StringIndex default_sample_type = 0;
  StringIndex doc_url = 0;

  friend bool operator==(const Profile&, const Profile&) = default;
};

enum class ErrorKind : uint8_t {
  kNotAProfile,     ///< Empty, or a file of another kind, which is named.
  kTooLarge,        ///< It is past one of the Limits.
  kBadGzip,         ///< The gzip layer is damaged.
  kTruncated,       ///< The file, or a record, ends inside a field.
  kBadEncoding,     ///< Not protobuf, or a known field of the wrong wire type.
  kConcatenated,    ///< Several whole profiles, end to end.
  kBadStringTable,  ///< Missing, or does not begin with the empty string.
  kBadStringIndex,
  kZeroId,
  kDuplicateId,
  kDanglingId,
  kValueCount,    ///< A sample has not one value for each sample type.
  kInconsistent,  ///< A Profile made in memory breaks one of the rules above.
  kIncompatible,  ///< Two profiles' types, periods or filters clash.
  kOverflow,      ///< A merged value does not fit in 64 bits.
};

/// A static string such as "dangling_id".
[[nodiscard]] const char* Name(ErrorKind kind) noexcept;

enum class Record : uint8_t {
  kProfile,  ///< The file as a whole, or a field of the top-level message.
  kSampleType,
  kSample,
  kMapping,
  kLocation,
  kFunction,
};

/// A static string such as "location".
[[nodiscard]] const char* Name(Record record) noexcept;

struct Error {
  ErrorKind kind = ErrorKind::kNotAProfile;
  Record record = Record::kProfile;
  size_t index = 0;  ///< Among the file's records of that sort, from 0.
  /// The cause and the place. It may quote the profile's strings unescaped.
  std::string message;
};

enum class Rules : uint8_t {
  /// Profiles must have the same types, in the same order and units.
  kStrict,
  /// As `go tool pprof`. A merge keeps the sample types that all inputs have,
  /// converts units, drops labels with no value and caps the duration. A reader
  /// ignores the mapping ids of a profile that has no mappings.
  kLenient,
};

struct Limits {
  /// No `max_size` goes past this, so that every table fits an Index.
  static constexpr uint64_t kLargestMaxSize = uint64_t{4} << 30;

  /// Bytes after decompression. To refuse a larger profile takes at most a
  /// sixteenth of this much memory.
  uint64_t max_size = uint64_t{1} << 30;

  Rules rules = Rules::kStrict;

  /// Samples, Locations, Functions, mappings, sample types and strings, in all.
  /// Two bytes can make one, so `max_size` alone would not bound the memory.
  uint64_t max_records = uint64_t{1} << 24;

  /// Values, labels and Lines, in all.
  [[nodiscard]] uint64_t max_parts() const { return 4 * max_records; }
};

/// Reads a plain or gzipped profile. Unknown fields are skipped. It reuses the
/// memory of `profile`, which after an error is empty.
[[nodiscard]] std::optional<Error> Read(std::string_view bytes,
                                        Profile& profile,
                                        const Limits& limits = {});

/// Read()'s first step, for a caller that wants to know the plain size before
/// anything is decoded. Leaves `bytes` alone if they are plain, or on an error.
[[nodiscard]] std::optional<Error> Decompress(std::string& bytes,
                                              const Limits& limits = {});

struct Inspection {
  static constexpr size_t kMaxFaults = 100;

  /// The first is the one that Read() reports. A fault in the encoding ends the
  /// list, and so does the kMaxFaults-th.
  std::vector<Error> faults;
  /// If there are faults: what was read, less the references at fault.
  Profile profile;
  /// The id that the file gives to each of `profile.locations`.
  std::vector<uint64_t> location_ids;
};

/// Like Read(), but goes on past a bad id, index or count.
[[nodiscard]] Inspection Inspect(std::string_view bytes,
                                 const Limits& limits = {});

enum class Compression : uint8_t { kNone, kGzip };

/// Replaces `bytes` with the encoded profile. Equal profiles give equal bytes.
[[nodiscard]] std::optional<Error> Write(
    const Profile& profile, std::string& bytes,
    Compression compression = Compression::kGzip);

/// Sums profiles. It holds each distinct sample, Location and string once, and
/// nothing of an input besides. It is not thread-safe.
///
/// Under either rules it refuses a sum that would mislead: of profiles whose
/// `drop_frames` differ, or whose periods do if its default type is a count.
class Merger {
 public:
  Merger();  ///< A strict one.
  explicit Merger(Rules rules);
  Merger(Merger&& other) noexcept;
  Merger& operator=(Merger&& other) noexcept;
  ~Merger();

  /// A profile that is refused changes no later result.
  /// Build()'s errors and Notes() call it by `name`.
  [[nodiscard]] std::optional<Error> Add(const Profile& profile,
                                         std::string_view name = "");

  /// The sum so far, in canonical form: it depends neither on the order of the
  /// inputs nor on the order and ids of their records. Overflow is judged here,
  /// on the final sums. More profiles may be added afterwards.
  [[nodiscard]] std::optional<Error> Build(Profile& merged) const;

  /// What the lenient rules drop, convert or cap in that sum. A note may quote
  /// the profiles' strings unescaped.
  [[nodiscard]] std::vector<std::string> Notes() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Whether a mapping's file is named like a shared library, or like "[vdso]".
[[nodiscard]] bool IsLibrary(std::string_view file) noexcept;

/// Puts `profile` into canonical form, by merging it alone.
[[nodiscard]] std::optional<Error> Normalize(Profile& profile);

/// Converts the result of inlining::Builder; its sample type is samples/count.
/// Each mapping id in use gets a Mapping, in ascending order, whose addresses
/// and file are left for the caller to fill in. pprof_builder.h does more.
[[nodiscard]] Profile FromInlining(const inlining::Profile& stacks);

}  // namespace plumbline::pprof

#endif  // PLUMBLINE_PPROF_H_
