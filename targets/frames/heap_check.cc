// Walks generated heaps whose stacks are known, under every kind of trouble.
#include <algorithm>

#include "targets/frames/checks.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

using Trouble = HeapCase::Trouble;

class TroubledMemory final : public Memory {
 public:
  /// It is `heap`, until the trouble starts at `first_read`.
  TroubledMemory(const HeapCase& input, const KnownHeap& heap,
                 size_t first_read = SIZE_MAX)
      : input_(input), heap_(heap.heap), first_read_(first_read) {}

  bool Read(uint64_t address, std::span<uint8_t> out) override {
    const size_t read = reads_++;
    if (read >= first_read_) {
      if (input_.trouble == Trouble::kChange)
        return input_.later.heap.Read(address, out);
      if (input_.trouble == Trouble::kFailingReads &&
          read - first_read_ < input_.read_count) {
        // A failed read may have written anything.
        std::fill(out.begin(), out.end(), 0x55);
        return false;
      }
    }
    return heap_.Read(address, out);
  }

 private:
  const HeapCase& input_;
  const model::Heap& heap_;
  size_t first_read_;
  size_t reads_ = 0;
};

// Often the same calls into other code: only the names show that change.
model::Process GenerateLater(oracle::Choices& choices,
                             const model::Process& process) {
  if (choices.Below(2) == 1) {
    return model::GenerateProcess(choices, process.build);
  }
  model::Process later = process;
  for (model::Code& code : later.codes) {
    const size_t part = choices.Below(5);
    if (part <= 1) code.name.characters += U"2";
    if (part == 0 || part == 2) code.file.characters += U"2";
    if (part == 3) std::reverse(code.lines.begin(), code.lines.end());
    if (part == 4) ++code.first_line;
  }
  return later;
}

// `callers` must be the root end of a stack that its thread had.
bool AreCallersIn(const model::Stacks& truth, const model::Stack& callers) {
  return std::ranges::any_of(truth.threads, [&](const model::Stack& each) {
    return each.thread_id == callers.thread_id &&
           std::mismatch(callers.frames.rbegin(), callers.frames.rend(),
                         each.frames.rbegin(), each.frames.rend())
                   .first == callers.frames.rend();
  });
}

Verdict CheckOtherWalks(const HeapCase& input, Memory& calm, Memory& troubled) {
  Sampler sampler({}, input.runtime, calm, input.options);
  const std::vector<Thread> threads = sampler.Take(calm).threads;
  const model::Stacks first = ToStacks({threads});
  const Sample& again = sampler.walker().WalkAgain(calm, threads);
  // Under a limit, code that is already known lets a walk go further.
  if (Verdict finding = CheckEqual(ToStacks({again.threads}), first);
      finding && input.trouble != Trouble::kLimits)
    return Finding{"WalkAgain differs from Walk", finding->detail};

  const Sample& sample = sampler.walker().WalkRunning(troubled);
  if (Verdict finding = CheckWellFormed(sample, input.options.limits);
      finding || input.trouble != Trouble::kChange)
    return finding;
  const model::Stacks found = ToStacks(sample);
  for (size_t i = 0; i < found.threads.size(); ++i) {
    if (sample.threads[i].callers_only &&
        !AreCallersIn(input.first.truth, found.threads[i]) &&
        !AreCallersIn(input.later.truth, found.threads[i]))
      return Finding{"impossible callers", Show(found)};
  }
  return CheckNoMixture(found, input.first.truth, input.later.truth);
}

KnownHeap Known(const model::Process& process) {
  return {model::LayOut(process), model::StacksOf(process)};
}

}  // namespace

Runtime RuntimeOf(const model::Process& process) {
  return {process.python(), process.free_threaded(), model::Heap::kRuntime};
}

HeapCase GenerateHeapCase(oracle::Choices& choices) {
  HeapCase input;
  const size_t build = model::ChooseBuild(choices);
  input.trouble = static_cast<Trouble>(choices.Below(kTroubleNames.size()));
  // The early choices are those that a fuzzer's first, short inputs can vary.
  const uint8_t detail = choices.Byte();
  oracle::Choices damage_choice({&detail, 1});
  const model::Damage damage = input.trouble == Trouble::kDamage
                                   ? model::GenerateDamage(damage_choice)
                                   : model::Damage::kNone;
  input.first_read = detail % 48 + 48 * choices.Below(4);
  input.warm = choices.Below(2) == 0;
  input.read_count = 1 + choices.Below(40);
  // Memory that changes is what confirming is for.
  input.options.confirm =
      choices.Below(2) == 0 || input.trouble == Trouble::kChange;
  if (choices.Below(4) == 3) input.options.limits.cache_bytes = 0;
  if (input.trouble == Trouble::kLimits) {
    Limits& limits = input.options.limits;
    const std::array sizes = {&limits.frames, &limits.threads,
                              &limits.name_length, &limits.bytes};
    *sizes[choices.Below(sizes.size())] = choices.Below(24);
  }
  const model::Process process = model::GenerateProcess(choices, build, damage);
  input.runtime = RuntimeOf(process);
  input.first = Known(process);
  if (input.trouble == Trouble::kScribbles) input.first.heap.Scribble(choices);
  if (input.trouble == Trouble::kReuse || input.trouble == Trouble::kChange) {
    input.later = Known(GenerateLater(choices, process));
  }
  return input;
}

Verdict CheckInput(const HeapCase& input, const Bugs& bugs, Laws laws) {
  TroubledMemory calm(input, input.first);
  TroubledMemory later(input, input.later);
  TroubledMemory memory(input, input.first, input.first_read);
  TroubledMemory again = memory;
  const auto start = [&] {
    return Sampler(bugs, input.runtime, calm, input.options);
  };
  Sampler sampler = start();
  if (input.warm) sampler.Take(calm);
  const Sample& sample = sampler.Take(memory);
  if (Verdict finding = CheckWellFormed(sample, input.options.limits)) {
    return finding;
  }
  const model::Stacks found = ToStacks(sample);
  const model::Stacks& truth = input.first.truth;
  Verdict finding;
  switch (input.trouble) {
    case Trouble::kDamage:
      finding = CheckEqual(found, truth);
      break;
    case Trouble::kReuse:
      finding = CheckEqual(ToStacks(sampler.Take(later)), input.later.truth);
      if (!finding) finding = CheckEqual(ToStacks(sampler.Take(calm)), truth);
      break;
    case Trouble::kChange:
      finding = CheckNoMixture(found, truth, input.later.truth);
      break;
    case Trouble::kFailingReads:
    case Trouble::kLimits:
      finding = CheckHonest(found, truth);
      break;
    case Trouble::kScribbles:
      break;
  }
  if (TroubledMemory troubled = again;
      !finding && bugs.empty() && laws.OneIn(4))
    finding = CheckOtherWalks(input, calm, troubled);
  // Recording is slow, and starts from a new walker in any case.
  if (finding || input.warm || !laws.OneIn(8)) return finding;
  return CheckRecording(start, input.runtime, input.options.limits, again);
}

}  // namespace plumbline::targets::frames
