// Writes line tables in each format, as a compiler would.
#ifndef ORACLES_LINETABLE_ENCODER_H_
#define ORACLES_LINETABLE_ENCODER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "oracles/linetable/model.h"

namespace plumbline::oracle::linetable {

/// Instructions in a row that share a place.
struct Run {
  int64_t width = 0;           ///< In bytes: a positive number of code units.
  std::optional<Place> place;  ///< Empty for no line.
  bool long_form = false;  ///< Location tables: use it even if another fits.
};

/// The format must be able to say what `runs` say: no gaps in an lnotab, no
/// step back before 3.6, and an end line in every place from 3.11.
std::vector<uint8_t> Encode(int python, int64_t first_line,
                            std::span<const Run> runs);

}  // namespace plumbline::oracle::linetable

#endif  // ORACLES_LINETABLE_ENCODER_H_
