#include "targets/frames/ours.h"

#include <memory>

#include "support/error.h"

namespace plumbline::targets::frames {
namespace {

class CallbackMemory final : public decoder::Memory {
 public:
  explicit CallbackMemory(const ReadMemory& read) : read_(read) {}
  bool Read(uint64_t address, std::span<uint8_t> out) override {
    return read_(address, out);
  }

 private:
  const ReadMemory& read_;
};

decoder::Layout LayoutFor(const Build& build, const ReadMemory& read) {
  CallbackMemory memory(read);
  std::string why_not;
  if (const auto layout = LayoutOf(
          memory, {build.python, build.free_threaded, build.runtime}, why_not))
    return *layout;
  // Generated heaps publish no offsets.
  const auto* known = decoder::FindLayout(build.python, build.free_threaded);
  if (known != nullptr && !IdentifyRuntime(memory, build.runtime))
    return *known;
  throw InputError(why_not);
}

std::string FaultName(const std::optional<decoder::Fault>& fault) {
  return fault ? decoder::Name(fault->kind) : "";
}

}  // namespace

Sample ToPlain(const decoder::Sample& sample) {
  Sample plain = {{}, FaultName(sample.fault), sample.whole()};
  for (const decoder::Thread& thread : sample.threads) {
    plain.threads.push_back(
        {thread.thread_id, {}, thread.evaluations, FaultName(thread.fault)});
    for (const decoder::Frame& frame : thread.frames) {
      plain.threads.back().frames.push_back(
          {std::string(frame.function), std::string(frame.file), frame.line,
           frame.evaluation, frame.entry});
    }
  }
  return plain;
}

Sampler Ours::Start(const Build& build, const ReadMemory& read,
                    const Options& options) const {
  decoder::Layout layout = LayoutFor(build, read);
  const auto& [frames, threads, name_length, bytes, cache] = options.limits;
  decoder::Options own = {options.confirm,
                          {frames, threads, name_length, bytes, cache}};
  ThreadStep step;
  Spoil(layout, own, step);
  // A std::function must be copyable, and a Walker is not.
  const auto walker =
      std::make_shared<decoder::Walker>(layout, build.runtime, own);
  return [walker, step](const ReadMemory& now) {
    CallbackMemory memory(now);
    if (!step) return ToPlain(walker->Walk(memory));
    decoder::Sample sample = walker->Walk(memory);
    for (decoder::Thread& thread : sample.threads) step(thread);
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
  const std::vector<std::string_view> names(native.begin(), native.end());
  const auto merged = decoder::Merge(names, own);
  if (!merged) return std::nullopt;
  std::vector<MergedFrame> plain;
  for (const auto& [python, index] : *merged) plain.push_back({python, index});
  return plain;
}

}  // namespace plumbline::targets::frames
