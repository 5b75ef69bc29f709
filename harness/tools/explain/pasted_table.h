// Reads a table as people paste it from logs, debuggers and bug reports.
#ifndef HARNESS_TOOLS_EXPLAIN_PASTED_TABLE_H_
#define HARNESS_TOOLS_EXPLAIN_PASTED_TABLE_H_

#include <string>
#include <string_view>

#include "support/text.h"

namespace plumbline::harness {

enum class Reading : uint8_t { kGuess, kDecimal, kHex, kRaw };

struct PastedTable {
  Bytes bytes;
  std::string note;  ///< Set when another reading was possible.
};

// Both throw an InputError that names the place.

PastedTable ReadPastedText(std::string_view text, Reading reading);

/// A file holds such text, or the table's own bytes.
PastedTable ReadPastedFile(const std::string& contents, Reading reading);

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_EXPLAIN_PASTED_TABLE_H_
