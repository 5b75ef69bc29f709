// Checks the types of the target's objects, and reads its `str` and `bytes`.
#ifndef DECODERS_FRAMES_OBJECTS_H_
#define DECODERS_FRAMES_OBJECTS_H_

#include <cstdint>
#include <string>

#include "plumbline/frames.h"
#include "record.h"

namespace plumbline::frames {

/// One of CPython's built-in types. It is recognised by its name, since a
/// stripped program need not export it, and by its address from then on.
class BuiltinType {
 public:
  /// A core without its binaries lacks the name. `basic_size` then stands in.
  explicit BuiltinType(std::string_view name, int32_t basic_size = 0)
      : name_(name), basic_size_(basic_size) {}

  /// True if `type` is this type or a subclass.
  [[nodiscard]] bool Includes(Memory& memory, const Layout& layout,
                              uint64_t type) {
    return (type == address_ && type != 0) || Search(memory, layout, type);
  }

 private:
  bool Search(Memory& memory, const Layout& layout, uint64_t type);

  std::string_view name_;
  int32_t basic_size_;
  uint64_t address_ = 0;
};

class ObjectReader {
 public:
  ObjectReader(const Layout& layout, const Limits& limits)
      : layout_(layout), limits_(limits) {}

  /// Starts a new allowance of `Limits::bytes`.
  void ResetBudget() { budget_ = limits_.bytes; }

  /// Takes `bytes` from the allowance, on behalf of the object at `address`.
  [[nodiscard]] MaybeFault Spend(uint64_t bytes, uint64_t address);

  [[nodiscard]] MaybeFault ReadStr(Memory& memory, uint64_t address,
                                   std::string& utf8);
  [[nodiscard]] MaybeFault ReadBytes(Memory& memory, uint64_t address,
                                     std::string& bytes);
  [[nodiscard]] MaybeFault ReadBytesLength(Memory& memory, uint64_t address,
                                           uint64_t& length);

 private:
  MaybeFault ReadData(Memory& memory, uint64_t address, uint64_t size,
                      std::string& data);

  const Layout& layout_;
  Limits limits_;
  uint64_t budget_ = 0;
  BuiltinType str_type_{"str", layout_.str.data_pointer + 8};
  BuiltinType bytes_type_{"bytes", layout_.bytes.data + 1};
  std::string characters_;  // Kept for its capacity.
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_OBJECTS_H_
