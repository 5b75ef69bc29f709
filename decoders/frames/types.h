// Checks the type of an object in the target.
#ifndef DECODERS_FRAMES_TYPES_H_
#define DECODERS_FRAMES_TYPES_H_

#include <cstdint>
#include <string_view>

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
  bool IsName(const Record& text) const;

  std::string_view name_;
  int32_t basic_size_;
  uint64_t address_ = 0;
};

}  // namespace plumbline::frames

#endif  // DECODERS_FRAMES_TYPES_H_
