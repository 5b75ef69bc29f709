#ifndef DECODERS_FRAMES_LINUX_SLEEP_H_
#define DECODERS_FRAMES_LINUX_SLEEP_H_

#include <sys/types.h>

namespace plumbline::frames {

/// `SleepOf(thread)->fragile`, but quicker, and so less out of date.
bool IsInFragileCall(pid_t thread);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_SLEEP_H_
