#include "targets/frames/implementation.h"

#include <memory>

namespace plumbline::targets::frames {

Sampler StartOurSampler(const decoder::Layout& layout, uint64_t runtime,
                        const decoder::Options& options) {
  decoder::Walker walker(layout, runtime, options);
  // A std::function must be copyable, and a Walker is not.
  return [shared = std::make_shared<decoder::Walker>(std::move(walker))](
             decoder::Memory& memory) { return shared->Walk(memory); };
}

}  // namespace plumbline::targets::frames
