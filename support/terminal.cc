#include "support/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "support/format.h"
#include "support/text.h"

namespace plumbline {
namespace {

size_t VisibleWidth(std::string_view cell) {
  return std::ranges::count_if(WithoutColour(cell),
                               [](char c) { return (c & 0xc0) != 0x80; });
}

}  // namespace

bool IsTerminal(int fd) {
  return isatty(fd) == 1 && Inherited("TERM") != "dumb";
}

std::string Paint(Colour colour, std::string_view text) {
  if (!IsTerminal(STDOUT_FILENO) || !Inherited("NO_COLOR").empty())
    return std::string(text);
  return Format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

std::string WithoutColour(std::string_view text) {
  std::string plain;
  bool in_escape = false;
  for (const char c : text) {
    if (c == '\x1b') in_escape = true;
    if (!in_escape) plain += c;
    if (c == 'm') in_escape = false;
  }
  return plain;
}

void Columns::Fit(const TableRow& row) {
  widths_.resize(std::max(widths_.size(), row.size()));
  for (size_t i = 0; i < row.size(); ++i) {
    widths_[i] = std::max(widths_[i], VisibleWidth(row[i]));
  }
}

std::string Columns::Line(const TableRow& row,
                          std::string_view alignment) const {
  std::string line;
  for (size_t i = 0; i < row.size(); ++i) {
    const size_t padding = widths_[i] - VisibleWidth(row[i]);
    const bool right = i < alignment.size() && alignment[i] == '>';
    line.append(right ? padding : 0, ' ').append(row[i]);
    line.append(right ? 2 : padding + 2, ' ');
  }
  return line.erase(line.find_last_not_of(' ') + 1) += '\n';
}

std::string LayOutTable(const std::vector<TableRow>& rows,
                        std::string_view alignment) {
  Columns columns;
  for (const TableRow& row : rows) columns.Fit(row);
  std::string text;
  for (const TableRow& row : rows) text += columns.Line(row, alignment);
  return text;
}

std::string FormatDuration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 60) return Format("{}s", whole);
  if (whole < 3600) return Format("{}m{:02}s", whole / 60, whole % 60);
  return Format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace plumbline
