// Runs a unit's DWARF line program. libdw sorts all its rows by address, which
// mixes the sequences that a linker left on top of each other.
#ifndef HARNESS_SYMBOLIZE_LINE_PROGRAM_H_
#define HARNESS_SYMBOLIZE_LINE_PROGRAM_H_

#include "support/text.h"

namespace plumbline::harness {

struct LineRow {
  uint64_t address = 0;
  uint32_t file = 1;
  uint32_t line = 1;
};

/// The rows of one unbroken piece of code. The last is only its end.
struct LineSequence {
  std::vector<LineRow> rows;
  bool dropped = false;  ///< By the linker, which then put it at 0 or -1.
};

/// `bytes` is .debug_line from the unit's offset on. It stops at damage.
std::vector<LineSequence> RunLineProgram(ByteView bytes, bool big_endian);

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_LINE_PROGRAM_H_
