#include "targets/frames/laws.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "plumbline/frames_snapshot.h"
#include "support/format.h"
#include "targets/frames/stacks_text.h"

namespace plumbline::targets::frames {
namespace {

std::string Ending(const std::string& fault) {
  return fault.empty() ? "whole" : fault;
}

std::string FrameAt(const model::Stack& stack, size_t index) {
  return index < stack.frames.size() ? Show(stack.frames[index]) : "absent";
}

size_t SharedFrames(const model::Stack& a, const model::Stack& b) {
  const auto ends = std::mismatch(a.frames.begin(), a.frames.end(),
                                  b.frames.begin(), b.frames.end());
  return ends.first - a.frames.begin();
}

Verdict WrongFrame(const model::Stack& found, const model::Stack& truth) {
  const size_t index = SharedFrames(found, truth);
  return Finding{"wrong frame",
                 Format("thread {} ({}): frame {} is {}, and should be {}",
                        truth.thread_id, Ending(found.fault), index,
                        FrameAt(found, index), FrameAt(truth, index))};
}

Verdict CheckThread(const model::Stack& found, const model::Stack& truth) {
  if (found.thread_id != truth.thread_id) {
    return Finding{"wrong threads",
                   Format("found thread {} in place of thread {}",
                          found.thread_id, truth.thread_id)};
  }
  const bool half_linked = truth.fault == model::kHalfLinked;
  if (half_linked && found.fault == truth.fault) return std::nullopt;
  if (found.frames != truth.frames) return WrongFrame(found, truth);
  if (found.fault != (half_linked ? "" : truth.fault)) {
    return Finding{
        "wrong fault",
        Format("thread {} is reported as {}, and should be {}", truth.thread_id,
               Ending(found.fault), Ending(truth.fault))};
  }
  if (truth.evaluations && found.evaluations != truth.evaluations) {
    return Finding{
        "wrong entry marks",
        Format("thread {} has its frames in the wrong evaluation frames",
               truth.thread_id)};
  }
  return std::nullopt;
}

// One thread can have a stack in each interpreter.
std::vector<const model::Stack*> Sorted(const model::Stacks& stacks) {
  std::vector<const model::Stack*> sorted;
  for (const model::Stack& stack : stacks.threads) sorted.push_back(&stack);
  const auto key = [](const model::Stack* stack) {
    return std::tuple(stack->thread_id,
                      stack->frames.empty() ? "" : stack->frames.back().file);
  };
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](auto* a, auto* b) { return key(a) < key(b); });
  return sorted;
}

bool HasUtf8Shape(std::string_view text) {
  int owed = 0;
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<uint8_t>(c));
    if ((ones == 1) != (owed > 0) || ones > 4) return false;
    owed = ones == 1 ? owed - 1 : std::max(ones - 1, 0);
  }
  return owed == 0;
}

Verdict CheckEntryMarks(const Thread& thread) {
  for (size_t i = 0; i < thread.frames.size(); ++i) {
    const Frame& frame = thread.frames[i];
    const uint32_t next = i + 1 < thread.frames.size()
                              ? thread.frames[i + 1].evaluation
                              : thread.evaluations;
    if (next < frame.evaluation || frame.entry != (next > frame.evaluation)) {
      return Finding{
          "wrong entry marks",
          Format("frame {}'s entry mark contradicts its evaluation", i)};
    }
  }
  return std::nullopt;
}

}  // namespace

model::Stacks ToStacks(const Sample& sample) {
  model::Stacks stacks = {{}, sample.fault};
  for (const Thread& thread : sample.threads) {
    model::Stack stack = {thread.id, {}, thread.fault};
    stack.frames.reserve(thread.frames.size());
    std::vector<size_t> evaluations(thread.evaluations);
    for (const Frame& frame : thread.frames) {
      stack.frames.push_back(frame.place);
      if (frame.evaluation < evaluations.size())
        ++evaluations[frame.evaluation];
    }
    if (thread.fault.empty()) stack.evaluations = std::move(evaluations);
    stacks.threads.push_back(std::move(stack));
  }
  return stacks;
}

Verdict CheckEqual(const model::Stacks& found, const model::Stacks& truth) {
  if (found.threads.size() != truth.threads.size() ||
      found.fault != truth.fault) {
    return Finding{"wrong threads",
                   Format("found {} threads ({}), and there are {} ({})",
                          found.threads.size(), Ending(found.fault),
                          truth.threads.size(), Ending(truth.fault))};
  }
  const auto ours = Sorted(found);
  const auto theirs = Sorted(truth);
  for (size_t i = 0; i < ours.size(); ++i) {
    if (Verdict finding = CheckThread(*ours[i], *theirs[i])) return finding;
  }
  return std::nullopt;
}

Verdict CheckHonest(const model::Stacks& found, const model::Stacks& truth) {
  if (found.threads.size() > truth.threads.size()) {
    return Finding{"wrong threads", "found more threads than there are"};
  }
  if (found.fault.empty() && found.threads.size() < truth.threads.size()) {
    return Finding{"wrong threads",
                   "threads are missing, and no fault says so"};
  }
  for (size_t i = 0; i < found.threads.size(); ++i) {
    const model::Stack& stack = found.threads[i];
    if (stack.fault.empty()) {
      if (Verdict finding = CheckThread(stack, truth.threads[i]))
        return finding;
    } else if (SharedFrames(stack, truth.threads[i]) < stack.frames.size()) {
      return WrongFrame(stack, truth.threads[i]);
    }
  }
  return std::nullopt;
}

Verdict CheckWellFormed(const Sample& sample, const Limits& limits) {
  size_t frames = 0;
  bool whole = sample.fault.empty();
  for (const Thread& thread : sample.threads) {
    frames += thread.frames.size();
    for (const Frame& frame : thread.frames) {
      if (!HasUtf8Shape(frame.place.function) ||
          !HasUtf8Shape(frame.place.file)) {
        return Finding{"a name is not UTF-8", ""};
      }
    }
    if (Verdict finding = CheckEntryMarks(thread)) return finding;
    whole = whole && thread.fault.empty();
  }
  if (sample.whole != whole) {
    return Finding{"the sample is wrong about being whole", ""};
  }
  if (frames > limits.frames || sample.threads.size() > limits.threads) {
    return Finding{"the sample is larger than its limits allow", ""};
  }
  return std::nullopt;
}

Verdict CheckRecording(const std::function<Sampler()>& start,
                       const Runtime& runtime, const Limits& limits,
                       decoder::Memory& memory) {
  decoder::Recorder recorder(memory, runtime);
  const Sample sample = start()(ReaderOf(recorder));
  if (Verdict finding = CheckWellFormed(sample, limits)) return finding;

  const decoder::Snapshot recorded = std::move(recorder).Finish();
  std::string why_not;
  if (decoder::ParseSnapshot(Serialize(recorded), why_not) != recorded)
    return Finding{"a snapshot does not read back", why_not};
  decoder::Replay replay(recorded);
  const Sample again = start()(ReaderOf(replay));
  if (Verdict finding = CheckEqual(ToStacks(again), ToStacks(sample))) {
    return Finding{"the replay differs", finding->detail};
  }
  return std::nullopt;
}

}  // namespace plumbline::targets::frames
