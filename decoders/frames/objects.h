// Reads `str` and `bytes` objects out of the target.
#ifndef DECODERS_FRAMES_OBJECTS_H_
#define DECODERS_FRAMES_OBJECTS_H_

#include <cstdint>
#include <string>

#include "plumbline/frames.h"
#include "record.h"
#include "types.h"

namespace plumbline::frames {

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
