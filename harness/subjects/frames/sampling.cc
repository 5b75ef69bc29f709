#include "harness/subjects/frames/sampling.h"

#include <algorithm>
#include <array>
#include <bit>

#include "plumbline/frames_inspect.h"

namespace plumbline::harness {
namespace {

// Where glibc keeps a thread's id, which it sets again in a fork.
#ifdef __aarch64__
constexpr uint64_t kIdInPthread = 0xd0;
#else
constexpr uint64_t kIdInPthread = 0x2d0;
#endif

int32_t IdInPthread(frames::Memory& memory, const frames::Thread& thread) {
  std::array<uint8_t, 4> bytes{};
  return memory.Read(thread.thread_id + kIdInPthread, bytes)
             ? std::bit_cast<int32_t>(bytes)
             : 0;
}

// `thread_id` is a `pthread_t`, which on x86-64 is also the thread pointer.
class ThreadMatcher {
 public:
  explicit ThreadMatcher(
      const std::map<int32_t, frames::KernelThread>& threads) {
    for (const auto& [id, thread] : threads) {
      const bool has_pointer = thread.registers.size() == kRegisterCount &&
                               thread.registers[kThreadPointer] != 0;
      if (has_pointer)
        by_pointer_[thread.registers[kThreadPointer]] = &thread;
      else
        by_own_id_[thread.own_id] = &thread;
    }
  }

  // Null if the thread is no more, as are all but one after a fork.
  const frames::KernelThread* Find(frames::Memory& memory,
                                   const frames::Thread& thread) const {
    if (by_pointer_.contains(thread.thread_id))
      return by_pointer_.at(thread.thread_id);
    if (const int32_t id = IdInPthread(memory, thread); by_own_id_.contains(id))
      return by_own_id_.at(id);
    const auto noted =
        by_own_id_.find(static_cast<int32_t>(thread.native_thread_id));
    return noted == by_own_id_.end() ? nullptr : noted->second;
  }

 private:
  std::map<uint64_t, const frames::KernelThread*> by_pointer_;
  std::map<int32_t, const frames::KernelThread*> by_own_id_;
};

// After a fork that Python did not see, glibc gives new threads the stacks, and
// so the ids, of those that were left behind. `newer` is a later state of the
// same interpreter that has that id and runs Python code, or null.
bool IsReplaced(frames::Memory& memory, const frames::Thread& thread,
                const frames::KernelThread& kernel,
                const frames::Thread* newer) {
  if (!kernel.secondary) return false;  // It is the one that forked.
  const auto noted = static_cast<int32_t>(thread.native_thread_id);
  if (noted != 0 && IdInPthread(memory, thread) == kernel.own_id)
    return noted != kernel.own_id;
  return newer != nullptr &&
         (noted == 0 || newer->native_thread_id != thread.native_thread_id);
}

// The pages read last. A heap is too large to keep, and mostly in order.
class RecentPages final : public frames::Memory {
 public:
  explicit RecentPages(frames::Memory& memory) : memory_(memory) {}

  bool Read(uint64_t address, std::span<uint8_t> out) override {
    const uint64_t number = address / kSize;
    Page& page = pages_[number % pages_.size()];
    if (address % kSize + out.size() > kSize) return memory_.Read(address, out);
    if (page.number != number) {
      page.number.reset();
      if (!memory_.Read(number * kSize, page.bytes))
        return memory_.Read(address, out);
      page.number = number;
    }
    std::copy_n(&page.bytes[address % kSize], out.size(), out.begin());
    return true;
  }

 private:
  static constexpr size_t kSize = 4096;
  struct Page {
    std::optional<uint64_t> number;
    std::array<uint8_t, kSize> bytes;
  };

  frames::Memory& memory_;
  std::vector<Page> pages_ = std::vector<Page>(1024);
};

size_t FaultsIn(const frames::Sample& sample) {
  return (sample.fault ? 1 : 0) +
         std::count_if(sample.threads.begin(), sample.threads.end(),
                       [](const frames::Thread& each) { return each.fault; });
}

}  // namespace

Attempt::Attempt(frames::Recorder layout_reads, frames::Memory& unrecorded,
                 const frames::Layout& layout, uint64_t runtime,
                 std::vector<frames::KernelThread> threads,
                 const CaptureOptions& options)
    : recorder_(std::move(layout_reads)),
      layout_(layout),
      pause_(options.pause),
      walker_(layout, runtime),
      sample_(walker_.Walk(recorder_)),
      faults_(FaultsIn(sample_)) {
  for (frames::KernelThread& thread : threads) {
    if (options.native && thread.registers.size() == kRegisterCount)
      stacks_.try_emplace(thread.id, unrecorded, thread.registers);
    kernel_[thread.id] = std::move(thread);
  }
  for (const frames::Thread& thread : sample_.threads) {
    details_.threads[thread.state].holds_gil =
        HoldsGil(unrecorded, layout, runtime, thread);
    if (options.native)
      evaluations_[thread.state] =
          EvaluationAddresses(unrecorded, layout, thread);
  }
  if (options.greenlets) FindGreenlets(unrecorded, runtime);
}

void Attempt::FindGreenlets(frames::Memory& unrecorded, uint64_t runtime) {
  RecentPages heap(unrecorded);
  const frames::Greenlets found =
      frames::FindGreenlets(heap, layout_, sample_).value();
  details_.greenlets = found.leaves;
  if (found.fault) {
    details_.greenlets_problem = found.collecting
                                     ? "the garbage collector is running"
                                     : FaultText(*found.fault);
  }
  frames::Walker walker(layout_, runtime);
  faults_ += (found.fault ? 1 : 0) +
             FaultsIn(walker.WalkParked(recorder_, details_.GreenletLeaves()));
}

void Attempt::Identify(frames::Memory& memory,
                       std::span<const frames::KernelThread> named) {
  for (const frames::KernelThread& each : named) {
    if (!kernel_.contains(each.id)) continue;
    kernel_[each.id].own_id = each.own_id;
    kernel_[each.id].secondary = each.secondary;
    // Until a thread is given a name, the kernel's is the program's.
    kernel_[each.id].name = each.name == named[0].name ? "" : each.name;
  }
  const ThreadMatcher matcher(kernel_);
  std::map<int64_t, std::map<uint64_t, std::string>> names;  // By interpreter.
  // By interpreter and id. CPython lists the newest first.
  std::map<std::pair<int64_t, uint64_t>, const frames::Thread*> running;
  for (const frames::Thread& thread : sample_.threads) {
    ThreadDetails& details = details_.threads[thread.state];
    if (const frames::KernelThread* kernel = matcher.Find(memory, thread)) {
      const frames::Thread*& newer =
          running[{thread.interpreter_id, thread.thread_id}];
      details.replaced = IsReplaced(memory, thread, *kernel, newer);
      if (details.replaced) {
        faults_ -= thread.fault ? 1 : 0;
        continue;
      }
      if (!thread.frames.empty()) newer = &thread;
      details.native_id = kernel->id;
      details.would_not_stop =
          pause_ && (kernel->registers.empty() ||
                     (kernel->registers.size() == kRegisterCount &&
                      kernel->registers[kThreadPointer] == 0));
      if (!kernel->name.empty()) details.name = kernel->name;
    }
    const auto [known, is_new] = names.try_emplace(thread.interpreter_id);
    if (is_new) known->second = ThreadNames(memory, layout_, thread);
    if (known->second.contains(thread.thread_id))
      details.name = known->second[thread.thread_id];
  }
}

Attempt::Result Attempt::Finish(frames::Memory& memory,
                                std::span<const frames::KernelThread> named,
                                Unwinder* unwinder) && {
  Identify(memory, named);
  for (const frames::Thread& thread : sample_.threads) {
    if (unwinder == nullptr) break;
    ThreadDetails& details = details_.threads[thread.state];
    if (details.replaced) continue;
    const auto stack = stacks_.find(details.native_id.value_or(0));
    details.native =
        stack != stacks_.end()
            ? unwinder->Unwind(stack->second, evaluations_[thread.state])
            : NativeStack{.problem = details.native_id
                                         ? "the thread would not stop"
                                         : "the kernel has no such thread"};
    faults_ += Interleave(*details.native, thread).why_not.empty() ? 0 : 1;
  }
  Result result = {std::move(recorder_).Finish(), faults_,
                   sample_.threads.size()};
  result.snapshot.annex = ToAnnex(details_);
  return result;
}

}  // namespace plumbline::harness
