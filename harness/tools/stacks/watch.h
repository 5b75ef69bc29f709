// Decides when a thread may be stopped. The kernel calls one that is awake
// "running" even in the middle of a long write, which a stop would cut short.
#ifndef HARNESS_TOOLS_STACKS_WATCH_H_
#define HARNESS_TOOLS_STACKS_WATCH_H_

#include <climits>

#include "plumbline/frames_linux.h"
#include "support/clock.h"

namespace plumbline::harness {

class Watch {
 public:
  void Restart(pid_t thread) {
    thread_ = thread;
    start_ = frames::WorkOf(thread).value_or(frames::Work());
    since_ = Now();
  }

  [[nodiscard]] bool HasBegun() const { return thread_ != 0; }
  [[nodiscard]] bool IsOver() const { return Now() > since_ + kSeconds; }

  /// By what it did while it was watched, a test to make at the last moment.
  /// CPython gives up the GIL for any call that may block.
  [[nodiscard]] std::function<bool()> MayStop(
      const std::function<bool()>& holds_gil) const {
    const frames::Work now = frames::WorkOf(thread_).value_or(frames::Work());
    // A short write is whole or nothing.
    const bool wrote_much = now.bytes_written - start_.bytes_written >
                            PIPE_BUF * (now.writes - start_.writes);
    const bool only_computed =
        now.user_time > start_.user_time &&
        now.system_time == start_.system_time && now.sleeps == start_.sleeps &&
        now.reads == start_.reads && now.writes == start_.writes;
    return [=, thread = thread_] {
      if (wrote_much) return false;
      if (only_computed || holds_gil()) return true;
      const std::optional<frames::Sleep> sleep = frames::SleepOf(thread);
      return sleep && !sleep->fragile;
    };
  }

 private:
  static constexpr double kSeconds = 0.1;

  pid_t thread_ = 0;
  frames::Work start_;
  double since_ = 0;
};

}  // namespace plumbline::harness

#endif  // HARNESS_TOOLS_STACKS_WATCH_H_
