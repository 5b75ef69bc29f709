#include "targets/frames/ours.h"

#include "support/error.h"

namespace plumbline::targets::frames {
namespace {

Parts PartsOf(const Bugs& bugs, const Runtime& runtime, Memory& memory,
              const Options& options) {
  std::string why_not;
  const auto published = LayoutOf(memory, runtime, why_not);
  // Generated heaps publish no offsets.
  const auto* known =
      decoder::FindLayout(runtime.python, runtime.free_threaded);
  if (!published && (!known || IdentifyRuntime(memory, runtime.address)))
    throw InputError(why_not);
  Parts parts = {published.value_or(*known), options, runtime.address};
  for (const auto spoil : bugs) spoil(parts);
  return parts;
}

}  // namespace

model::Place PlaceOf(const Frame& frame) {
  return {std::string(frame.function), std::string(frame.file), frame.line};
}

std::optional<Runtime> RuntimeNamed(std::string_view build, uint64_t address) {
  for (const decoder::Layout& layout : decoder::Layouts()) {
    const Runtime runtime = {layout.python, layout.free_threaded, address};
    if (NameOf(runtime) == build) return runtime;
  }
  return std::nullopt;
}

Sampler::Sampler(const Bugs& bugs, const Runtime& runtime, Memory& memory,
                 const Options& options)
    : parts_(PartsOf(bugs, runtime, memory, options)),
      walker_(parts_.layout, runtime.address, parts_.options) {}

const Sample& Sampler::Take(Memory& memory) {
  sample_ = walker_.Walk(memory);
  for (Thread& thread : sample_.threads) {
    for (const auto& step : parts_.steps) step(thread, memory, parts_);
  }
  return sample_;
}

MergedStack Sampler::Merge(std::span<const std::string> native,
                           Thread thread) const {
  std::vector<std::string_view> names(native.begin(), native.end());
  if (parts_.before_merge != nullptr) parts_.before_merge(names, thread);
  return decoder::Merge(names, thread);
}

}  // namespace plumbline::targets::frames
