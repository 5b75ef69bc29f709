// Memory readers for live processes and core files on Linux. They need libelf.
#ifndef PLUMBLINE_FRAMES_LINUX_H_
#define PLUMBLINE_FRAMES_LINUX_H_

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plumbline/frames.h"
#include "plumbline/frames_core.h"

namespace plumbline::frames {

struct ReaderError {
  enum class Kind : uint8_t {
    kNoPermission,
    kGone,
    kNotPython,
    kMissingBinary,  ///< A mapped file is needed, and is gone or has changed.
    kBadCore,
    kCannotPause,
  };

  Kind kind = Kind::kGone;
  std::string message;
};

/// A running process, read without stopping it.
///
/// Each step of a walk fetches, in one system call, the pages that this step
/// needed in recent walks. A stack that stays on those pages costs two calls.
class LiveProcess final : public Memory {
 public:
  explicit LiveProcess(pid_t pid);
  ~LiveProcess() override;

  /// Finds the version and `_PyRuntime` of the interpreter that is running.
  [[nodiscard]] std::optional<Runtime> FindRuntime(ReaderError& error);

  /// Why no read can succeed, if the process has gone or is closed to us.
  [[nodiscard]] std::optional<ReaderError> CheckAccess() const;

  [[nodiscard]] std::vector<Mapping> Mappings() const;
  /// Its private pages that have been written to.
  [[nodiscard]] std::optional<std::vector<Region>> Heap() const;
  /// With no registers. Those that are `known` are not looked at again.
  [[nodiscard]] std::vector<KernelThread> Threads(
      std::span<const KernelThread> known = {}) const;
  /// A path to the very file whose start is mapped there, or empty.
  [[nodiscard]] std::string FileOf(const Mapping& mapping) const;

  bool Read(uint64_t address, std::span<uint8_t> out) override;
  void Begin(Step step) override;

  /// How many reading system calls were made so far.
  [[nodiscard]] uint64_t system_calls() const;

 private:
  class Pages;
  pid_t pid_;
  std::unique_ptr<Pages> pages_;
};

/// What the kernel says of a thread that is not running. If two of these are
/// equal, the thread did not run between them.
struct Sleep {
  int64_t call = -1;  ///< The number of its system call, if it is in one.
  uint64_t stack_pointer = 0;
  uint64_t program_counter = 0;
  std::string switches;
  /// A stop would end its call early, as it does `write` and `epoll_wait`.
  bool fragile = true;

  friend bool operator==(const Sleep&, const Sleep&) = default;
};

[[nodiscard]] std::optional<Sleep> SleepOf(pid_t thread);

/// What a thread has done so far. Times are in clock ticks.
struct Work {
  uint64_t user_time = 0;
  uint64_t system_time = 0;
  uint64_t sleeps = 0;
  uint64_t reads = 0;
  uint64_t writes = 0;
  uint64_t bytes_written = 0;
};

/// Nothing if it has ended.
[[nodiscard]] std::optional<Work> WorkOf(pid_t thread);

/// Calls `action` while every thread of `pid` is stopped, or left in a fragile
/// sleep. One of those may wake meanwhile, which a Walker notices. The kernel
/// does not say whether a thread that is awake is in such a call, so prefer
/// WhileThreadIsPaused. `action` must not throw.
///
/// The stop is a ptrace stop and no signal, so the kernel ends it even if this
/// process is killed. Signals to the target are delivered afterwards, and a
/// target that was stopped before stays stopped. If a thread does not stop, the
/// others run on while it is tried again, for 2 seconds.
[[nodiscard]] std::optional<ReaderError> WhilePaused(
    pid_t pid, const std::function<void()>& action);

/// The same, but it goes ahead without a thread that has not stopped in 50 ms.
/// A thread that is not stopped has no registers. None has a name or its own
/// id.
[[nodiscard]] std::optional<ReaderError> WhileMostArePaused(
    pid_t pid,
    const std::function<void(std::span<const KernelThread>)>& action);

/// The same for one thread, if `may_stop` says so at the last moment. It is let
/// go after `longest` even if `action` has not ended, which is an error.
[[nodiscard]] std::optional<ReaderError> WhileThreadIsPaused(
    pid_t thread, std::chrono::milliseconds longest,
    const std::function<bool()>& may_stop,
    const std::function<void(const KernelThread&)>& action);

/// A core file from the kernel or gcore, with those of its files that are here.
class CoreDump final : public Memory {
 public:
  /// `binaries` are files, or folders with files, to try before the paths that
  /// the core names. A file is used only if it starts as the mapped one did.
  [[nodiscard]] static std::unique_ptr<CoreDump> Open(
      const std::string& path, std::span<const std::string> binaries,
      ReaderError& error);
  ~CoreDump() override;

  [[nodiscard]] const Runtime& runtime() const;
  [[nodiscard]] const CoreImage& image() const;
  /// The path of the file that stands for a mapped one, or empty.
  [[nodiscard]] std::string FileOf(const Mapping& mapping) const;
  /// If the file is cut short, a sentence that says by how much.
  [[nodiscard]] std::optional<std::string> Shortfall() const;

  bool Read(uint64_t address, std::span<uint8_t> out) override;

 private:
  struct State;
  explicit CoreDump(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace plumbline::frames

#endif  // PLUMBLINE_FRAMES_LINUX_H_
