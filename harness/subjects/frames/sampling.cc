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
    std::array<uint8_t, 4> bytes{};
    if (memory.Read(thread.thread_id + kIdInPthread, bytes) &&
        by_own_id_.contains(std::bit_cast<int32_t>(bytes)))
      return by_own_id_.at(std::bit_cast<int32_t>(bytes));
    const auto noted =
        by_own_id_.find(static_cast<int32_t>(thread.native_thread_id));
    return noted == by_own_id_.end() ? nullptr : noted->second;
  }

 private:
  std::map<uint64_t, const frames::KernelThread*> by_pointer_;
  std::map<int32_t, const frames::KernelThread*> by_own_id_;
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
  unrecorded.Begin(
      frames::Memory::Step::kChains);  // A live reader then takes whole pages.
  const frames::Greenlets found =
      frames::FindGreenlets(unrecorded, layout_, sample_).value();
  details_.greenlets = found.leaves;
  if (found.fault) details_.greenlets_problem = FaultText(*found.fault);
  frames::Walker walker(layout_, runtime);
  faults_ += (found.fault ? 1 : 0) +
             FaultsIn(walker.WalkParked(recorder_, details_.GreenletLeaves()));
}

void Attempt::Identify(frames::Memory& memory,
                       std::span<const frames::KernelThread> named) {
  for (const frames::KernelThread& each : named) {
    if (!kernel_.contains(each.id)) continue;
    kernel_[each.id].own_id = each.own_id;
    // Until a thread is given a name, the kernel's is the program's.
    kernel_[each.id].name = each.name == named[0].name ? "" : each.name;
  }
  const ThreadMatcher matcher(kernel_);
  std::map<int64_t, std::map<uint64_t, std::string>> names;  // By interpreter.
  for (const frames::Thread& thread : sample_.threads) {
    ThreadDetails& details = details_.threads[thread.state];
    if (const frames::KernelThread* kernel = matcher.Find(memory, thread)) {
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
