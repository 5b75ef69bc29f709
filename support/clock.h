#ifndef SUPPORT_CLOCK_H_
#define SUPPORT_CLOCK_H_

#include <ctime>

namespace plumbline {

/// Seconds, by default on a clock that never goes back, as deadlines are.
inline double Now(clockid_t clock = CLOCK_MONOTONIC) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) / 1e9;
}

}  // namespace plumbline

#endif  // SUPPORT_CLOCK_H_
