// Colour and tables. Colour goes only to a terminal.
#ifndef SUPPORT_TERMINAL_H_
#define SUPPORT_TERMINAL_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline {

bool IsTerminal(int fd);

enum class Colour : uint8_t { kRed = 31, kGreen = 32, kYellow = 33 };

/// `text` in colour, if standard output is a terminal and NO_COLOR is unset.
std::string Paint(Colour colour, std::string_view text);
std::string WithoutColour(std::string_view text);

/// Cells may be painted; untrusted text must have been through Printable.
using TableRow = std::vector<std::string>;

/// Lines up the cells of rows that it need not hold.
class Columns {
 public:
  void Fit(const TableRow& row);
  /// A '>' in `alignment` right-aligns that column.
  [[nodiscard]] std::string Line(const TableRow& row,
                                 std::string_view alignment) const;

 private:
  std::vector<size_t> widths_;
};

std::string LayOutTable(const std::vector<TableRow>& rows,
                        std::string_view alignment = "");

/// "45s", "3m20s", "8h00m".
std::string FormatDuration(double seconds);

}  // namespace plumbline

#endif  // SUPPORT_TERMINAL_H_
