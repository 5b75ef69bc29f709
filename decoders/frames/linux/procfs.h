// What /proc says about a process.
#ifndef DECODERS_FRAMES_LINUX_PROCFS_H_
#define DECODERS_FRAMES_LINUX_PROCFS_H_

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "plumbline/frames_core.h"
#include "plumbline/frames_linux.h"

namespace plumbline::frames {

std::string ProcPath(pid_t pid, std::string_view entry);
std::vector<std::string> ReadLines(const std::string& path);

/// Each of these gives nothing for a process that is gone or closed to us.
std::vector<Mapping> MappedFiles(pid_t pid);
std::optional<std::vector<Region>> WrittenPages(pid_t pid);
std::string LinkTarget(pid_t pid, std::string_view entry);
std::vector<pid_t> ThreadIds(pid_t pid);
/// A value of /proc/PID/status, such as that of "TracerPid".
std::string StatusField(pid_t pid, std::string_view name);

/// True also for a zombie.
bool HasExited(pid_t pid);

/// `pid`, or another thread of it if its main thread alone has exited.
pid_t LiveThreadOf(pid_t pid);

ReaderError GoneError(pid_t pid);
ReaderError NoPermissionError(pid_t pid);

/// `SleepOf(thread)->fragile`, but quicker, and so less out of date.
bool IsInFragileCall(pid_t thread);

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_LINUX_PROCFS_H_
