#include "targets/frames/implementation.h"

#include <memory>

namespace plumbline::targets::frames {

Sampler StartOurSampler(const decoder::Layout& layout, uint64_t runtime,
                        const decoder::Options& options) {
  return [walker = std::make_shared<decoder::Walker>(layout, runtime, options)](
             decoder::Memory& memory) { return walker->Walk(memory); };
}

}  // namespace plumbline::targets::frames
