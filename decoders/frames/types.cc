#include "types.h"

#include "record.h"

namespace plumbline::frames {
namespace {

constexpr int kDeepestSubclass = 64;

}  // namespace

bool BuiltinType::Search(Memory& memory, const Layout& layout, uint64_t type) {
  const Layout::Type& fields = layout.type;
  const int32_t size = std::max({fields.name, fields.flags, fields.base}) + 8;
  for (int depth = 0; depth < kDeepestSubclass && type != 0; ++depth) {
    if (type == address_) return true;
    Record record;
    if (record.Read(memory, type, size)) return false;
    // A class written in Python can take any name, but it is on the heap.
    if (address_ == 0 && (record.Get(fields.flags) & fields.heap_flag) == 0 &&
        IsName(memory, record.Get(fields.name))) {
      address_ = type;
      return true;
    }
    type = record.Get(fields.base);
  }
  return false;
}

bool BuiltinType::IsName(Memory& memory, uint64_t address) const {
  const auto length = static_cast<int32_t>(name_.size());
  Record text;
  if (text.Read(memory, address, length + 1)) return false;
  for (int32_t i = 0; i < length; ++i) {
    if (text.Get<char>(i) != name_[static_cast<size_t>(i)]) return false;
  }
  return text.Get<char>(length) == '\0';
}

}  // namespace plumbline::frames
