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

}  // namespace

model::Place PlaceOf(const decoder::Frame& frame) {
  return {std::string(frame.function), std::string(frame.file), frame.line};
}

Sampler Ours::Start(const Runtime& runtime, const ReadMemory& read,
                    const Options& options) const {
  Parts parts = {LayoutFor(runtime, read), options, runtime.address};
  if (spoil_ != nullptr) spoil_(parts);
  const auto state = std::make_shared<std::pair<decoder::Walker, Parts>>(
      decoder::Walker(parts.layout, runtime.address, parts.options), parts);
  return [state](const ReadMemory& now) {
    CallbackMemory memory(now);
    Sample sample = {state->first.Walk(memory), state};
    for (Thread& thread : sample.threads) {
      for (const auto& step : state->second.steps) step(thread, now);
    }
    return sample;
  };
}

MergedStack Ours::Merge(std::span<const std::string> native,
                        Thread thread) const {
  std::vector<std::string_view> names(native.begin(), native.end());
  Parts parts;
  if (spoil_ != nullptr) spoil_(parts);
  if (parts.before_merge != nullptr) parts.before_merge(names, thread);
  return decoder::Merge(names, thread);
}

}  // namespace plumbline::targets::frames
