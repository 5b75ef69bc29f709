#include "targets/frames/ours.h"

#include <memory>

#include "support/error.h"

namespace plumbline::targets::frames {
namespace {

decoder::Layout LayoutFor(const Runtime& runtime, const ReadMemory& read) {
  CallbackMemory memory(read);
  std::string why_not;
  if (const auto layout = LayoutOf(memory, runtime, why_not)) return *layout;
  // Generated heaps publish no offsets.
  const auto* known =
      decoder::FindLayout(runtime.python, runtime.free_threaded);
  if (known != nullptr && !IdentifyRuntime(memory, runtime.address))
    return *known;
  throw InputError(why_not);
}

std::string FaultName(const std::optional<decoder::Fault>& fault) {
  return fault ? decoder::Name(fault->kind) : "";
}

Sample ToPlain(const decoder::Sample& sample) {
  Sample plain = {{}, FaultName(sample.fault), sample.whole()};
  for (const decoder::Thread& thread : sample.threads) {
    plain.threads.push_back(
        {thread.thread_id, {}, thread.evaluations, FaultName(thread.fault)});
    plain.threads.back().frames.reserve(thread.frames.size());
    for (const decoder::Frame& frame : thread.frames) {
      plain.threads.back().frames.push_back(
          {PlaceOf(frame), frame.evaluation, frame.entry});
    }
  }
  return plain;
}

}  // namespace

model::Place PlaceOf(const decoder::Frame& frame) {
  return {std::string(frame.function), std::string(frame.file), frame.line};
}

Sampler Ours::Start(const Runtime& runtime, const ReadMemory& read,
                    const Options& options) const {
  Parts parts = {LayoutFor(runtime, read), options};
  if (spoil_ != nullptr) spoil_(parts);
  // A std::function must be copyable, and a Walker is not.
  const auto walker = std::make_shared<decoder::Walker>(
      parts.layout, runtime.address, parts.options);
  return [walker, steps = parts.steps](const ReadMemory& now) {
    CallbackMemory memory(now);
    if (steps.empty()) return ToPlain(walker->Walk(memory));
    decoder::Sample sample = walker->Walk(memory);
    for (decoder::Thread& thread : sample.threads) {
      for (const auto& step : steps) step(thread, now);
    }
    return ToPlain(sample);
  };
}

MergedStack Ours::Merge(std::span<const std::string> native,
                        const Thread& thread) const {
  decoder::Thread own = {.evaluations = thread.evaluations};
  if (!thread.fault.empty()) own.fault.emplace();
  for (const Frame& frame : thread.frames) {
    own.frames.push_back(
        {.evaluation = frame.evaluation, .entry = frame.entry});
  }
  std::vector<std::string_view> names(native.begin(), native.end());
  Parts parts;
  if (spoil_ != nullptr) spoil_(parts);
  if (parts.before_merge != nullptr) parts.before_merge(names, own);
  return decoder::Merge(names, own);
}

}  // namespace plumbline::targets::frames
