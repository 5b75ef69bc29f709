#include "oracles/frames/heap.h"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace plumbline::oracle::frames {

bool Heap::Read(uint64_t address, std::span<uint8_t> out) const {
  const auto after = objects.upper_bound(address);
  if (after == objects.begin()) return false;
  const auto& [start, bytes] = *std::prev(after);
  const uint64_t skip = address - start;
  if (skip > bytes.size() || out.size() > bytes.size() - skip) return false;
  std::copy_n(bytes.data() + skip, out.size(), out.begin());
  return true;
}

uint8_t* Heap::Reserve(uint64_t object, int size) {
  // Most objects never outgrow this, and under a sanitizer growing is slow.
  constexpr size_t kUsualSize = 256;
  std::vector<uint8_t>& bytes = objects[object];
  bytes.reserve(kUsualSize);
  bytes.resize(std::max(bytes.size(), static_cast<size_t>(size)));
  return bytes.data();
}

void Heap::Put(uint64_t object, int offset, uint64_t value, int size) {
  if (offset >= 0)
    std::memcpy(Reserve(object, offset + size) + offset, &value, size);
}

void Heap::Scribble(Choices& choices) {
  const auto pick = [&] {
    return std::next(objects.begin(),
                     static_cast<ptrdiff_t>(choices.Below(objects.size())));
  };
  for (size_t n = 1 + choices.Below(4); n > 0; --n) {
    const auto object = pick();
    const auto field =
        static_cast<int>(8 * choices.Below(object->second.size() / 8 + 1));
    const size_t kind = choices.Below(4);
    if (kind == 0) {
      Put(object->first, field, pick()->first);
    } else if (kind == 1) {
      Put(object->first, field, choices.Below(3) - 1);
    } else if (kind == 2) {
      Put(object->first, field + static_cast<int>(choices.Below(8)),
          choices.Below(256), 1);
    } else {
      object->second.resize(static_cast<size_t>(field));
    }
  }
}

}  // namespace plumbline::oracle::frames
