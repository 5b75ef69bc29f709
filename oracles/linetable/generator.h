// Makes line tables from choices: a header, then one record per run of
// instructions. Any bytes give a table.
#ifndef ORACLES_LINETABLE_GENERATOR_H_
#define ORACLES_LINETABLE_GENERATOR_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "oracles/choices.h"
#include "oracles/linetable/model.h"

namespace plumbline::oracle::linetable {

/// Instructions in a row that share a place.
struct Run {
  int64_t width = 0;           ///< In bytes: a positive number of code units.
  std::optional<Place> place;  ///< Empty for no line.
  bool long_form = false;  ///< Location tables: use it even if another fits.
};

/// Writes a table as a compiler would. The format must be able to say what
/// `runs` say: no gaps in an lnotab, no step back before 3.6, and an end line
/// in every place from 3.11.
std::vector<uint8_t> Encode(int python, int64_t first_line,
                            std::span<const Run> runs);

inline constexpr size_t kHeaderSize = 8;
inline constexpr size_t kRecordSize = 8;

enum class Scale : uint8_t {
  kPlausible,  ///< Lines and columns that a source file could have.
  kExtreme,    ///< Also the edges of int32_t.
};

enum class Harm : uint8_t { kNever, kSometimes, kAlways };

struct Generated {
  int32_t first_line = 1;
  std::vector<uint8_t> table;
  /// What the table was written to say. Empty once it has been harmed, which
  /// usually, but not always, makes it malformed.
  std::vector<Run> runs;
};

Generated Generate(int python, Scale scale, Harm harm, Choices choices);

inline Generated Generate(int python, Scale scale, Harm harm, size_t runs,
                          Random& random) {
  return Generate(python, scale, harm,
                  Choices(random.Bytes(kHeaderSize + runs * kRecordSize)));
}

/// A first line from one byte: usually 1, sometimes an edge of int32_t.
int32_t ChooseFirstLine(Scale scale, Choices& choices);

}  // namespace plumbline::oracle::linetable

#endif  // ORACLES_LINETABLE_GENERATOR_H_
