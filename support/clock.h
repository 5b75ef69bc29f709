#ifndef SUPPORT_CLOCK_H_
#define SUPPORT_CLOCK_H_

#include <ctime>

namespace plumbline {

/// Seconds on a clock that never goes back. Deadlines are readings of it.
inline double Now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return static_cast<double>(now.tv_sec) +
         static_cast<double>(now.tv_nsec) / 1e9;
}

}  // namespace plumbline

#endif  // SUPPORT_CLOCK_H_
