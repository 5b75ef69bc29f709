// The ways in which a decoder may differ from CPython on purpose. `conform`
// takes them as options, and the fuzz kit as one string of the same options.
#ifndef TARGETS_LINETABLE_CONVENTIONS_H_
#define TARGETS_LINETABLE_CONVENTIONS_H_

#include <cstdint>
#include <set>
#include <string_view>

#include "support/arguments.h"

namespace plumbline::targets::linetable {

struct Conventions {
  bool strict = false;
  bool previous_line = false;
  bool columns_from_one = false;
  bool waive_negative_offsets = false;
  bool waive_past_end = false;
  bool waive_negative_lines = false;
  bool nul_terminated = false;  ///< Only the kit hands over memory.
  size_t max_table_size = SIZE_MAX;
  std::set<int> versions;  ///< Empty: whichever the decoder accepts.

  /// For our own decoder, which may take none of the protocol's liberties.
  bool exact = false;
};

void DeclareConventions(Arguments& arguments, Conventions& conventions);

/// Reads "--previous-line --versions 3.11+ --max-table-size 4096". Throws
/// InputError.
Conventions ParseConventions(std::string_view options);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_CONVENTIONS_H_
