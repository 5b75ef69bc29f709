#include "harness/report/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "harness/process/clock.h"
#include "harness/process/interrupt.h"
#include "support/format.h"
#include "support/text.h"

namespace plumbline::harness {
namespace {

bool IsTerminal(int fd) {
  const char* kind = std::getenv("TERM");
  return isatty(fd) == 1 &&
         (kind == nullptr || std::string_view(kind) != "dumb");
}

size_t VisibleWidth(std::string_view cell) {
  size_t width = 0;
  bool in_colour = false;
  for (const char c : cell) {
    in_colour = in_colour || c == '\x1b';
    if (!in_colour && (c & 0xc0) != 0x80) ++width;
    in_colour = in_colour && c != 'm';
  }
  return width;
}

}  // namespace

std::string Paint(Colour colour, std::string_view text) {
  const char* no_colour = std::getenv("NO_COLOR");
  if (!IsTerminal(STDOUT_FILENO) ||
      (no_colour != nullptr && *no_colour != '\0')) {
    return std::string(text);
  }
  return Format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

void Progress::Show(std::string_view status) {
  ThrowIfInterrupted();
  if (Now() < next_time_) return;
  if (!IsTerminal(STDERR_FILENO)) {
    next_time_ = Now() + quiet_seconds_;
    PrintNote(Printable(status));
    return;
  }
  next_time_ = Now() + 0.1;
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  const size_t columns = size.ws_col > 4 ? size.ws_col : 80;
  std::fprintf(stderr, "\r%s\x1b[K", Excerpt(status, columns - 4).c_str());
  drawn_ = true;
}

void Progress::Note(std::string_view line) {
  Clear();
  PrintNote(PrintableLines(line));
}

void Progress::Clear() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
  drawn_ = false;
}

std::string LayOutTable(const std::vector<std::vector<std::string>>& rows,
                        std::string_view alignment) {
  std::vector<size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], VisibleWidth(row[i]));
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t padding = widths[i] - VisibleWidth(row[i]);
      const bool right = i < alignment.size() && alignment[i] == '>';
      line.append(right ? padding : 0, ' ').append(row[i]);
      line.append(right ? 2 : padding + 2, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text.append(line).append("\n");
  }
  return text;
}

std::string FormatDuration(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 60) return Format("{}s", whole);
  if (whole < 3600) return Format("{}m{:02}s", whole / 60, whole % 60);
  return Format("{}h{:02}m", whole / 3600, whole / 60 % 60);
}

}  // namespace plumbline::harness
