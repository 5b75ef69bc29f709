// Lays a model process out in memory, as its build of CPython would.
#ifndef ORACLES_FRAMES_HEAP_H_
#define ORACLES_FRAMES_HEAP_H_

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "oracles/choices.h"
#include "oracles/frames/process.h"

namespace plumbline::oracle::frames {

/// Objects by address. Nothing between them can be read.
struct Heap {
  static constexpr uint64_t kRuntime = 0x1000;
  static constexpr uint64_t kUnmapped = 0xdead0;

  [[nodiscard]] bool Read(uint64_t address, std::span<uint8_t> out) const;

  /// Writes the low `size` bytes of `value`; the object grows to hold them. An
  /// offset of -1, a field that this build lacks, writes nothing.
  void Put(uint64_t object, int offset, uint64_t value, int size = 8);

  /// Makes the object at least `size` bytes long, and gives its bytes.
  uint8_t* Reserve(uint64_t object, int size);

  /// Overwrites a few fields with small numbers and pointers to other objects.
  void Scribble(Choices& choices);

  std::map<uint64_t, std::vector<uint8_t>> objects;
};

/// The n-th object of a kind always has the same address, so the heaps of two
/// processes reuse each other's addresses as an allocator would.
[[nodiscard]] Heap LayOut(const Process& process);

}  // namespace plumbline::oracle::frames

#endif  // ORACLES_FRAMES_HEAP_H_
