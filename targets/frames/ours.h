// plumbline::frames as an Implementation.
#ifndef TARGETS_FRAMES_OURS_H_
#define TARGETS_FRAMES_OURS_H_

#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

model::Place PlaceOf(const decoder::Frame& frame);

/// What a sampler of ours is made from.
struct Parts {
  decoder::Layout layout;
  Options options;
  /// If set, it sees each thread of each sample.
  std::function<void(decoder::Thread&)> step;
};

class Ours : public Implementation {
 public:
  /// `spoil` is where a planted bug goes wrong, once for each sampler.
  explicit Ours(void (*spoil)(Parts&) = nullptr) : spoil_(spoil) {}

  [[nodiscard]] Sampler Start(const Runtime& runtime, const ReadMemory& read,
                              const Options& options) const override;
  [[nodiscard]] MergedStack Merge(std::span<const std::string> native,
                                  const Thread& thread) const override;

 private:
  void (*spoil_)(Parts&);
};

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_OURS_H_
