// Colour, progress and tables. Colour and redrawn lines go only to a terminal.
#ifndef HARNESS_REPORT_TERMINAL_H_
#define HARNESS_REPORT_TERMINAL_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace plumbline::harness {

enum class Colour : uint8_t { kRed = 31, kGreen = 32, kYellow = 33 };

/// `text` in colour, if standard output is a terminal and NO_COLOR is unset.
std::string Paint(Colour colour, std::string_view text);

/// Shows on standard error what is going on: on a terminal as one line that is
/// redrawn and then erased, elsewhere as a line every `quiet_seconds` at most.
class Progress {
 public:
  Progress() = default;
  explicit Progress(double quiet_seconds) : quiet_seconds_(quiet_seconds) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Clear(); }

  /// Cheap enough for a loop. Throws Interrupted on Ctrl-C.
  void Show(std::string_view status);
  /// Prints a line that stays.
  void Note(std::string_view line);
  void Clear();

 private:
  double quiet_seconds_ = 5;
  double next_time_ = 0;
  bool drawn_ = false;
};

/// Lines up rows of cells in columns. Cells may be painted; untrusted text must
/// have been through Printable. A '>' in `alignment` right-aligns that column.
std::string LayOutTable(const std::vector<std::vector<std::string>>& rows,
                        std::string_view alignment = "");

/// "45s", "3m20s", "8h00m".
std::string FormatDuration(double seconds);

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_TERMINAL_H_
