#include "harness/report/progress.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "harness/process/interrupt.h"
#include "support/clock.h"
#include "support/format.h"
#include "support/terminal.h"
#include "support/text.h"

namespace plumbline::harness {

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

}  // namespace plumbline::harness
