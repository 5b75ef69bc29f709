#include "targets/frames/checks.h"

#include <algorithm>
#include <bit>

#include "plumbline/frames_snapshot.h"
#include "support/format.h"

namespace plumbline::targets::frames {
namespace {

std::string FaultName(const std::optional<decoder::Fault>& fault) {
  return fault ? decoder::Name(fault->kind) : "";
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
  model::Stacks stacks = {{}, FaultName(sample.fault)};
  for (const Thread& thread : sample.threads) {
    model::Stack stack = {thread.thread_id, {}, FaultName(thread.fault)};
    stack.frames.reserve(thread.frames.size());
    std::vector<size_t> evaluations(thread.evaluations);
    for (const Frame& frame : thread.frames) {
      stack.frames.push_back(PlaceOf(frame));
      if (frame.evaluation < evaluations.size())
        ++evaluations[frame.evaluation];
    }
    if (!thread.fault) stack.evaluations = std::move(evaluations);
    stacks.threads.push_back(std::move(stack));
  }
  return stacks;
}

Verdict CheckWellFormed(const Sample& sample, const Limits& limits) {
  size_t frames = 0;
  bool whole = !sample.fault;
  for (const Thread& thread : sample.threads) {
    frames += thread.frames.size();
    for (const Frame& frame : thread.frames) {
      if (!HasUtf8Shape(frame.function) || !HasUtf8Shape(frame.file)) {
        return Finding{"a name is not UTF-8", ""};
      }
    }
    if (Verdict finding = CheckEntryMarks(thread)) return finding;
    whole = whole && !thread.fault;
  }
  if (sample.whole() != whole) {
    return Finding{"the sample is wrong about being whole", ""};
  }
  if (frames > limits.frames || sample.threads.size() > limits.threads) {
    return Finding{"the sample is larger than its limits allow", ""};
  }
  return std::nullopt;
}

Verdict CheckReadsBack(const decoder::Snapshot& snapshot) {
  std::string why_not = "it changes when it is written and read again";
  if (decoder::ParseSnapshot(Serialize(snapshot), why_not) == snapshot)
    return std::nullopt;
  return Finding{"a snapshot does not read back", why_not};
}

Verdict CheckRecording(const std::function<Sampler()>& start,
                       const Runtime& runtime, const Limits& limits,
                       Memory& memory) {
  decoder::Recorder recorder(memory, runtime);
  Sampler first = start();
  const Sample& sample = first.Take(recorder);
  if (Verdict finding = CheckWellFormed(sample, limits)) return finding;

  const decoder::Snapshot recorded = std::move(recorder).Finish();
  if (Verdict finding = CheckReadsBack(recorded)) return finding;
  decoder::Replay replay(recorded);
  const model::Stacks again = ToStacks(start().Take(replay));
  if (Verdict finding = CheckEqual(again, ToStacks(sample))) {
    return Finding{"the replay differs", finding->detail};
  }
  return std::nullopt;
}

}  // namespace plumbline::targets::frames
