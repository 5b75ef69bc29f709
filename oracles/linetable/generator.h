// Makes line tables from choices: a header, then one record per run of
// instructions. Any bytes give a table.
#ifndef ORACLES_LINETABLE_GENERATOR_H_
#define ORACLES_LINETABLE_GENERATOR_H_

#include <cstdint>
#include <vector>

#include "oracles/choices.h"
#include "oracles/linetable/encoder.h"

namespace plumbline::oracle::linetable {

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

/// A first line from one byte: usually 1, sometimes an edge of int32_t.
int32_t ChooseFirstLine(Scale scale, Choices& choices);

}  // namespace plumbline::oracle::linetable

#endif  // ORACLES_LINETABLE_GENERATOR_H_
