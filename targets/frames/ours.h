// plumbline::frames as an Implementation.
#ifndef TARGETS_FRAMES_OURS_H_
#define TARGETS_FRAMES_OURS_H_

#include "plumbline/frames.h"
#include "targets/frames/implementation.h"

namespace plumbline::targets::frames {

namespace decoder = ::plumbline::frames;

Sample ToPlain(const decoder::Sample& sample);

class Ours : public Implementation {
 public:
  [[nodiscard]] Sampler Start(const Build& build, const ReadMemory& read,
                              const Options& options) const override;
  [[nodiscard]] MergedStack Merge(std::span<const std::string> native,
                                  const Thread& thread) const override;

 protected:
  /// Sees each thread of each sample.
  using ThreadStep = std::function<void(decoder::Thread&)>;

  /// Where a planted bug goes wrong, once for each sampler.
  virtual void Spoil(decoder::Layout& /*layout*/, decoder::Options& /*options*/,
                     ThreadStep& /*step*/) const {}
};

}  // namespace plumbline::targets::frames

#endif  // TARGETS_FRAMES_OURS_H_
