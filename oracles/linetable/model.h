// What a line table means, written to be plainly right rather than fast. It
// alone decides what is malformed, as CPython does not validate.
#ifndef ORACLES_LINETABLE_MODEL_H_
#define ORACLES_LINETABLE_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace plumbline::oracle::linetable {

// Versions are 100 * major + minor.
constexpr bool HasLocations(int python) { return python >= 311; }
constexpr bool HasLnotab(int python) { return python < 310; }
/// From 3.6, instructions are two bytes and lines may go backwards.
constexpr bool HasWordcode(int python) { return python >= 306; }
constexpr int CodeUnit(int python) { return HasWordcode(python) ? 2 : 1; }

struct Place {
  int64_t line = 0;
  std::optional<int64_t> end_line;
  std::optional<int64_t> column;
  std::optional<int64_t> end_column;

  friend bool operator==(const Place&, const Place&) = default;
};

/// The end of an lnotab's last range.
inline constexpr int64_t kEndless = INT64_MAX;

/// The bytecode offsets [start, end), and the table bytes that describe them.
struct Range {
  int64_t start = 0;
  int64_t end = 0;
  std::optional<Place> place;  ///< Empty for no line.
  int64_t running_line = 0;
  size_t first_byte = 0;
  size_t byte_count = 0;
};

struct Damage {
  std::string_view kind;  ///< A static string, such as "truncated".
  size_t byte = 0;

  friend bool operator==(const Damage&, const Damage&) = default;
};

struct Model {
  std::vector<Range> ranges;  ///< Back to back from 0, up to the damage.
  std::optional<Damage> damage;

  /// The range that holds `offset`, which is not negative, or null.
  [[nodiscard]] const Range* Find(int64_t offset) const;
};

Model ReadTable(int python, std::span<const uint8_t> table, int64_t first_line);

}  // namespace plumbline::oracle::linetable

#endif  // ORACLES_LINETABLE_MODEL_H_
