// The record mutator as a library that afl-fuzz loads. $PLUMBLINE_RECORDS holds
// the header's size and a record's.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "oracles/choices.h"
#include "targets/fuzzing/record_mutator.h"

namespace {

struct Mutator {
  plumbline::oracle::Random random;
  plumbline::targets::RecordLayout layout;
  std::vector<uint8_t> buffer;
};

}  // namespace

extern "C" void* afl_custom_init(void* /*afl*/, unsigned seed) {
  auto* mutator = new Mutator{plumbline::oracle::Random(seed)};
  if (const char* sizes = std::getenv("PLUMBLINE_RECORDS")) {
    std::sscanf(sizes, "%zu %zu", &mutator->layout.header_size,
                &mutator->layout.record_size);
  }
  return mutator;
}

extern "C" size_t afl_custom_fuzz(void* state, uint8_t* input, size_t size,
                                  uint8_t** output, uint8_t* /*other*/,
                                  size_t /*other_size*/, size_t max_size) {
  Mutator& mutator = *static_cast<Mutator*>(state);
  const plumbline::targets::RecordLayout layout = mutator.layout;
  mutator.buffer.assign(input, input + size);
  const size_t room = 2 * size + layout.header_size + 4 * layout.record_size;
  mutator.buffer.resize(std::max(size, std::min(room, max_size)));
  for (size_t steps = 1 + mutator.random.Below(4); steps > 0; --steps) {
    size = MutateRecords(layout, mutator.buffer, size, mutator.random.Next());
  }
  // AFL++ can spend 30,000 executions here before its own mutations have a
  // turn.
  const size_t header = std::min(layout.header_size, size);
  for (size_t edits = mutator.random.Below(3); edits > 0 && header > 0;
       --edits) {
    mutator.buffer[mutator.random.Below(header)] =
        static_cast<uint8_t>(mutator.random.Next());
  }
  *output = mutator.buffer.data();
  return size;
}

extern "C" void afl_custom_deinit(void* state) {
  delete static_cast<Mutator*>(state);
}
