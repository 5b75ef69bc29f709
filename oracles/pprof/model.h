// A naive model of pprof profiles: strings and Functions are held by value, and
// nothing is done for speed.
#ifndef ORACLES_PPROF_MODEL_H_
#define ORACLES_PPROF_MODEL_H_

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace plumbline::oracle::pprof {

// The order of each struct's members is the canonical order of a merge.

struct ValueType {
  std::string type;
  std::string unit;
  friend bool operator==(const ValueType&, const ValueType&) = default;
};

struct Mapping {
  uint64_t start = 0;
  uint64_t limit = 0;
  uint64_t offset = 0;
  std::string file;
  std::string build_id;
  /// Bits 0 to 3: has functions, file names, line numbers, inline frames.
  uint64_t flags = 0;
  friend bool operator==(const Mapping&, const Mapping&) = default;
  friend bool operator<(const Mapping& a, const Mapping& b) {
    return std::tie(a.start, a.limit, a.offset, a.file, a.build_id, a.flags) <
           std::tie(b.start, b.limit, b.offset, b.file, b.build_id, b.flags);
  }
};

struct Function {
  std::string name;
  std::string system_name;
  std::string file;
  int64_t start_line = 0;
  friend bool operator==(const Function&, const Function&) = default;
  friend bool operator<(const Function& a, const Function& b) {
    return std::tie(a.name, a.system_name, a.file, a.start_line) <
           std::tie(b.name, b.system_name, b.file, b.start_line);
  }
};

struct Line {
  Function function;
  int64_t line = 0;
  int64_t column = 0;
  friend bool operator==(const Line&, const Line&) = default;
  friend bool operator<(const Line& a, const Line& b) {
    return std::tie(a.function, a.line, a.column) <
           std::tie(b.function, b.line, b.column);
  }
};

struct Location {
  size_t mapping = 0;  ///< A position counted from 1; 0 for none.
  uint64_t address = 0;
  bool is_folded = false;
  std::vector<Line> lines;
  friend bool operator==(const Location&, const Location&) = default;
  friend bool operator<(const Location& a, const Location& b) {
    return std::tie(a.mapping, a.address, a.is_folded, a.lines) <
           std::tie(b.mapping, b.address, b.is_folded, b.lines);
  }
};

struct Label {
  std::string key;
  std::string text;
  int64_t number = 0;
  std::string unit;
  friend bool operator==(const Label&, const Label&) = default;
  friend bool operator<(const Label& a, const Label& b) {
    return std::tie(a.key, a.text, a.number, a.unit) <
           std::tie(b.key, b.text, b.number, b.unit);
  }
};

struct Sample {
  std::vector<size_t> locations;  ///< Positions counted from 0.
  std::vector<Label> labels;
  std::vector<int64_t> values;
  friend bool operator==(const Sample&, const Sample&) = default;
  friend bool operator<(const Sample& a, const Sample& b) {
    return std::tie(a.locations, a.labels, a.values) <
           std::tie(b.locations, b.labels, b.values);
  }
};

struct Profile {
  std::vector<ValueType> sample_types;
  std::vector<Mapping> mappings;
  std::vector<Function> functions;
  std::vector<Location> locations;
  std::vector<Sample> samples;
  std::vector<std::string> comments;
  ValueType period_type;
  int64_t period = 0;
  int64_t time_nanos = 0;
  int64_t duration_nanos = 0;
  std::string drop_frames;
  std::string keep_frames;
  std::string default_sample_type;
  std::string doc_url;
  friend bool operator==(const Profile&, const Profile&) = default;
};

/// The kind of fault of a file or record whose encoding cannot be followed.
inline constexpr std::string_view kUnreadable = "unreadable";

struct Fault {
  /// kUnreadable, "bad_string_index", "zero_id", "duplicate_id", "dangling_id"
  /// or "value_count".
  std::string_view kind;
  /// "profile", "sample_type", "sample", "mapping", "location" or "function".
  std::string_view record;
  size_t index = 0;
  friend bool operator==(const Fault&, const Fault&) = default;
};

struct Decoded {
  std::vector<Fault> faults;  ///< All of them.
  Profile profile;            ///< Means nothing if there are faults.
};

/// Reads a plain or gzipped file of at most `max_size` uncompressed bytes. A
/// lenient reader ignores mapping ids if there is no mapping.
Decoded Decode(std::string_view file, size_t max_size, bool lenient = false);

bool Compatible(const Profile& a, const Profile& b);

/// Merges one or more compatible profiles. Gives nothing if a sum overflows.
std::optional<Profile> Merge(std::vector<Profile> profiles);

/// Merges one or more profiles as pprof does. Gives nothing if a sum overflows,
/// or their types cannot be reconciled.
std::optional<Profile> MergeLeniently(std::vector<Profile> profiles);

/// Whether `sum`, of those profiles, would apply the frame filter of one to the
/// stacks of another, or show counts of unlike periods as if they were alike.
bool Misleads(const std::vector<Profile>& profiles, const Profile& sum);

/// One line for each record, which holds all of its fields. Regression files
/// store these lines, so their form must not change.
std::vector<std::string> Render(const Profile& profile);
std::string Render(const Fault& fault);

}  // namespace plumbline::oracle::pprof

#endif  // ORACLES_PPROF_MODEL_H_
