// Writes types, strings and code objects into a Heap.
#ifndef ORACLES_FRAMES_OBJECT_WRITER_H_
#define ORACLES_FRAMES_OBJECT_WRITER_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "oracles/frames/heap.h"
#include "oracles/frames/process.h"

namespace plumbline::oracle::frames {

inline uint64_t Unsigned(int value) { return static_cast<uint64_t>(value); }

class ObjectWriter {
 public:
  ObjectWriter(size_t build, Heap& heap);

  /// A new code object with its names and table, or a damaged one.
  uint64_t WriteCode(const Code& code, Damage damage);

  /// Where that thread-local copy of a code object's bytecode starts.
  [[nodiscard]] uint64_t Bytecode(uint64_t code, int copy) const;

  [[nodiscard]] uint64_t frame_type() const { return frame_type_; }

  static constexpr int kCopies = 3;

 private:
  uint64_t Allocate() { return next_ += 0x1000; }
  void Put(uint64_t object, const Row& field, uint64_t value, int size = 8) {
    heap_.Put(object, field[build_], value, size);
  }
  uint64_t WriteType(std::string_view name, uint64_t base, bool on_heap);
  uint64_t WriteStr(const Text& text, Damage damage = Damage::kNone);
  uint64_t WriteName(const Text& text, Damage damage);
  uint64_t WriteBytes(const std::string& bytes, bool subclass = false);
  uint64_t WriteTable(const Code& code, Damage damage);

  size_t build_;
  Heap& heap_;
  uint64_t next_ = 0x10000000;
  uint64_t frame_type_;
  uint64_t code_type_;
  uint64_t str_type_;
  uint64_t bytes_type_;
};

}  // namespace plumbline::oracle::frames

#endif  // ORACLES_FRAMES_OBJECT_WRITER_H_
