#include "targets/fuzzing/record_mutator.h"

#include <algorithm>
#include <cstring>

#include "oracles/choices.h"

// Other engines do not have it.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size)
    __attribute__((weak));

namespace plumbline::targets {

size_t MutateRecords(RecordLayout layout, std::span<uint8_t> buffer,
                     size_t size, uint64_t seed) {
  const size_t header = layout.header_size;
  const size_t width = layout.record_size;
  if (width == 0 || buffer.size() < header + width) return size;
  if (size < header) std::memset(buffer.data() + size, 0, header - size);

  oracle::Random random(seed);
  const size_t capacity = (buffer.size() - header) / width;
  size_t count = size < header ? 0 : (size - header) / width;
  const auto record = [&](size_t i) {
    return buffer.data() + header + i * width;
  };
  const auto move_tail = [&](size_t from, size_t to) {
    std::memmove(record(to), record(from), (count - from) * width);
    count = count + to - from;
  };

  enum Step : uint8_t { kInsert, kDrop, kRepeat, kSwap, kEditField, kSteps };
  const size_t at = random.Below(std::max<size_t>(count, 1));
  switch (count == 0 ? size_t{kInsert} : random.Below(kSteps)) {
    case kInsert: {
      const size_t place = random.Below(count + 1);
      if (count < capacity) move_tail(place, place + 1);
      uint8_t* fresh = record(std::min(place, count - 1));
      std::generate_n(fresh, width,
                      [&] { return static_cast<uint8_t>(random.Next()); });
      break;
    }
    case kDrop:
      move_tail(at + 1 + random.Below(std::min<size_t>(count - at, 4)), at);
      break;
    case kRepeat: {
      const size_t run = 1 + random.Below(count - at);
      move_tail(at, at + std::min(run, capacity - count));
      break;
    }
    case kSwap: {
      const size_t other = random.Below(count);
      if (other != at)
        std::swap_ranges(record(at), record(at + 1), record(other));
      break;
    }
    default:
      record(at)[random.Below(width)] = static_cast<uint8_t>(random.Next());
  }
  return header + count * width;
}

size_t MutateForLibFuzzer(RecordLayout layout, std::span<uint8_t> buffer,
                          size_t size, uint64_t seed) {
  if (LLVMFuzzerMutate != nullptr &&
      (layout.record_size == 0 || seed % 2 == 0)) {
    return LLVMFuzzerMutate(buffer.data(), size, buffer.size());
  }
  return MutateRecords(layout, buffer, size, seed);
}

}  // namespace plumbline::targets
