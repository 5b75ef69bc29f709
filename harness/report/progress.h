#ifndef HARNESS_REPORT_PROGRESS_H_
#define HARNESS_REPORT_PROGRESS_H_

#include <string_view>

namespace plumbline::harness {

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

}  // namespace plumbline::harness

#endif  // HARNESS_REPORT_PROGRESS_H_
