// Which of the kernel's threads runs each of CPython's, and its name.
#include <array>
#include <bit>

#include "harness/tools/stacks/details.h"
#include "harness/tools/stacks/unwinder.h"
#include "plumbline/frames_inspect.h"

namespace plumbline::harness {
namespace {

// Where glibc and musl keep a thread's id, which they set again in a fork.
#ifdef __aarch64__
constexpr std::array<uint64_t, 2> kIdInPthread = {0xd0, 0x20};
#else
constexpr std::array<uint64_t, 2> kIdInPthread = {0x2d0, 0x30};
#endif

// `thread_id` is a `pthread_t`, which on x86-64 is also the thread pointer.
class ThreadMatcher {
 public:
  ThreadMatcher(frames::Memory& memory,
                std::span<const frames::KernelThread> threads)
      : memory_(memory) {
    for (const frames::KernelThread& thread : threads) {
      by_own_id_[thread.own_id] = &thread;
      if (thread.registers.size() == kRegisterCount)
        by_pointer_[thread.registers[kThreadPointer]] = &thread;
    }
  }

  // Null if the thread is no more, as are all but one after a fork.
  [[nodiscard]] const frames::KernelThread* Find(
      const frames::Thread& thread) const {
    if (by_pointer_.contains(thread.thread_id))
      return by_pointer_.at(thread.thread_id);
    const frames::KernelThread* kernel = ByPthread(thread);
    return kernel != nullptr
               ? kernel
               : ById(static_cast<int32_t>(thread.native_thread_id));
  }

  // After a fork that Python did not see, glibc gives new threads the stacks,
  // and so the ids, of those that were left behind. `newer` is a later state of
  // the same interpreter that has that id and runs Python code, or null.
  [[nodiscard]] bool IsReplaced(const frames::Thread& thread,
                                const frames::KernelThread& kernel,
                                const frames::Thread* newer) const {
    if (!kernel.secondary) return false;  // It is the one that forked.
    const auto noted = static_cast<int32_t>(thread.native_thread_id);
    if (noted != 0 && ByPthread(thread) == &kernel)
      return noted != kernel.own_id;
    return newer != nullptr &&
           (noted == 0 || newer->native_thread_id != thread.native_thread_id);
  }

 private:
  [[nodiscard]] const frames::KernelThread* ById(int32_t id) const {
    return by_own_id_.contains(id) ? by_own_id_.at(id) : nullptr;
  }

  [[nodiscard]] const frames::KernelThread* ByPthread(
      const frames::Thread& thread) const {
    for (const uint64_t offset : kIdInPthread) {
      std::array<uint8_t, 4> id{};
      if (!memory_.Read(thread.thread_id + offset, id)) continue;
      if (const auto* kernel = ById(std::bit_cast<int32_t>(id))) return kernel;
    }
    return nullptr;
  }

  frames::Memory& memory_;
  std::map<uint64_t, const frames::KernelThread*> by_pointer_;
  std::map<int32_t, const frames::KernelThread*> by_own_id_;
};

}  // namespace

void Identify(frames::Memory& memory, const frames::Layout& layout,
              std::span<const frames::Thread> threads,
              std::span<const frames::KernelThread> kernel, Details& details) {
  const ThreadMatcher matcher(memory, kernel);
  std::map<int64_t, std::map<uint64_t, std::string>> names;  // By interpreter.
  // By interpreter and id. CPython lists the newest first.
  std::map<std::pair<int64_t, uint64_t>, const frames::Thread*> running;
  for (const frames::Thread& thread : threads) {
    ThreadDetails& its = details.threads[thread.state];
    if (const frames::KernelThread* found = matcher.Find(thread)) {
      const frames::Thread*& newer =
          running[{thread.interpreter_id, thread.thread_id}];
      its.gone = matcher.IsReplaced(thread, *found, newer);
      if (its.gone) continue;
      if (thread.fault || !thread.frames.empty()) newer = &thread;
      its.native_id = found->id;
      // Until a thread is given a name, the kernel's is the program's.
      if (found->name != kernel[0].name) its.name = found->name;
    }
    const auto [known, is_new] = names.try_emplace(thread.interpreter_id);
    if (is_new) known->second = ThreadNames(memory, layout, thread);
    if (known->second.contains(thread.thread_id))
      its.name = known->second[thread.thread_id];
  }
}

}  // namespace plumbline::harness
