// The file and line of each address in one unit of DWARF.
#ifndef HARNESS_SYMBOLIZE_UNIT_LINES_H_
#define HARNESS_SYMBOLIZE_UNIT_LINES_H_

#include <elfutils/libdw.h>

#include "harness/symbolize/line_program.h"
#include "harness/symbolize/range_index.h"

namespace plumbline::harness {

/// 0 if it has no such attribute.
Dwarf_Word NumberOf(Dwarf_Die die, unsigned name);

// These are empty if it has none.
std::string_view TextOf(Dwarf_Die die, unsigned name);
std::string_view DeclaredFile(Dwarf_Die die);

/// The last one that is not above `address`, or null.
const LineRow* RowAt(std::span<const LineRow> rows, uint64_t address);

class UnitLines {
 public:
  /// Of a split unit, it takes the skeleton.
  explicit UnitLines(Dwarf_Die unit);

  /// Folded functions each have rows for the code that they share. This gives
  /// the row of `function`, if that is not null.
  [[nodiscard]] const LineRow* At(uint64_t address, Dwarf_Die* function) const;

  /// gold moves a section that it drops to 0, so the later functions in it keep
  /// their offsets as addresses. Only the rows show that they were dropped.
  [[nodiscard]] bool WasDropped(Dwarf_Die function, uint64_t entry) const;

  [[nodiscard]] std::string_view File(uint64_t index) const;
  /// From the folder in which the unit was built, if that is known.
  [[nodiscard]] std::string PathOf(std::string_view file) const;
  [[nodiscard]] const RangeIndex<std::vector<LineRow>>& sequences() const {
    return sequences_;
  }

 private:
  [[nodiscard]] std::optional<uint64_t> Distance(Dwarf_Die function,
                                                 std::span<const LineRow> rows,
                                                 uint64_t address) const;

  Dwarf_Files* files_ = nullptr;
  std::string_view folder_;
  RangeIndex<std::vector<LineRow>> sequences_;
  std::vector<LineRow> dropped_rows_;  // By address.
};

}  // namespace plumbline::harness

#endif  // HARNESS_SYMBOLIZE_UNIT_LINES_H_
