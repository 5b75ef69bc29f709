// What the checks take: our walker, or one with a bug planted in it.
#ifndef TARGETS_FRAMES_IMPLEMENTATION_H_
#define TARGETS_FRAMES_IMPLEMENTATION_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "plumbline/frames.h"

namespace plumbline::targets::frames {

namespace decoder = ::plumbline::frames;

/// Takes one sample with each call. Its names last until the next.
using Sampler = std::function<decoder::Sample(decoder::Memory&)>;
using MergedStack = std::optional<std::vector<decoder::MergedFrame>>;

Sampler StartOurSampler(const decoder::Layout& layout, uint64_t runtime,
                        const decoder::Options& options);

struct Implementation {
  Sampler (*start)(const decoder::Layout& layout, uint64_t runtime,
                   const decoder::Options& options) = StartOurSampler;
  MergedStack (*merge)(std::span<const std::string_view> native,
                       const decoder::Thread& thread) = decoder::Merge;
};

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_IMPLEMENTATION_H_
