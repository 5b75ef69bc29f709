// The ways in which a decoder may differ from CPython on purpose. `conform`
// takes them as options, and the fuzz kit as one string of the same options.
#ifndef TARGETS_LINETABLE_CONVENTIONS_H_
#define TARGETS_LINETABLE_CONVENTIONS_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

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
  std::vector<int> versions;  ///< Empty: whichever the decoder accepts.

  /// For our own decoder, which may take none of the protocol's liberties.
  bool exact = false;

  [[nodiscard]] bool Covers(int python) const;
};

struct ConventionFlag {
  const char* name;
  bool Conventions::*member;
  const char* help;
};
std::span<const ConventionFlag> ConventionFlags();

// These throw InputError.

/// Reads "2.7,3.8-3.12" or "3.11+".
std::vector<int> ParseVersions(std::string_view text);
/// Reads "--previous-line --versions 3.11+ --max-table-size 4096".
Conventions ParseConventions(std::string_view options);

}  // namespace plumbline::targets::linetable

#endif  // TARGETS_LINETABLE_CONVENTIONS_H_
